// An inspection as JSON. docs/inspect.md gives the format.
#include <optional>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "warpsmith/runtime/inspect.hpp"

namespace warpsmith {
namespace {

using ReportJson = nlohmann::ordered_json;

ReportJson number_or_null(std::optional<std::uint32_t> number) {
  return number ? ReportJson(*number) : ReportJson();
}

ReportJson text_or_null(const std::string& text) {
  return text.empty() ? ReportJson() : ReportJson(text);
}

ReportJson reported(const AssemblyLine& source) {
  return {{"file", source.file},
          {"line", source.line == 0 ? ReportJson() : ReportJson(source.line)},
          {"origin", text_or_null(source.origin)}};
}

ReportJson reported(const MachineInstruction& instruction) {
  return {{"text", instruction.text},
          {"opcode", instruction.opcode},
          {"labels", instruction.labels},
          {"source", reported(instruction.source)}};
}

ReportJson reported(const MachineLoop& loop) {
  ReportJson mix = ReportJson::object();
  for (const OpcodeCount& entry : loop.mix) {
    mix[entry.opcode] = entry.count;
  }
  return {{"depth", loop.depth},
          {"first", loop.first},
          {"last", loop.last},
          {"instructions", loop.instructions},
          {"out_of_line", loop.out_of_line},
          {"shortest_iteration", loop.shortest_iteration},
          {"mix", mix},
          {"source", reported(loop.source)}};
}

ReportJson reported(const AssemblerWarning& warning) {
  return {{"code", text_or_null(warning.code)},
          {"message", warning.message},
          {"cure", text_or_null(warning.cure)},
          {"source", reported(warning.source)},
          {"source_text", warning.source_text}};
}

ReportJson reported(const Occupancy& occupancy) {
  return {{"threads", occupancy.threads},       {"is_assumed", occupancy.is_assumed},
          {"blocks", occupancy.blocks},         {"warps", occupancy.warps},
          {"most_warps", occupancy.most_warps}, {"limited_by", occupancy.limited_by}};
}

ReportJson reported(const AmdRegisters& registers) {
  return {{"vgprs", registers.vgprs},
          {"agprs", registers.agprs},
          {"sgprs", registers.sgprs},
          {"spilled_vgprs", registers.spilled_vgprs},
          {"spilled_sgprs", registers.spilled_sgprs}};
}

template <class Item>
ReportJson reported(const std::vector<Item>& items) {
  ReportJson list = ReportJson::array();
  for (const Item& item : items) {
    list.push_back(reported(item));
  }
  return list;
}

// Without the machine code, an empty list would claim that the kernel has no loop.
ReportJson reported(const KernelReport& kernel, WithCode with_code) {
  const bool has_code = !kernel.code.empty();
  ReportJson json = {
      {"name", kernel.name},
      {"source", reported(kernel.source)},
      {"target", kernel.target},
      {"assembler", text_or_null(kernel.assembler)},
      {"variant", kernel.variant.empty() ? ReportJson() : ReportJson(kernel.variant)},
      {"launch", kernel.launch == 0 ? ReportJson() : ReportJson(kernel.launch)},
      {"registers", kernel.registers},
      {"amd", kernel.amd ? reported(*kernel.amd) : ReportJson()},
      {"spill_store_bytes", kernel.spill_store_bytes},
      {"spill_load_bytes", kernel.spill_load_bytes},
      {"stack_bytes", kernel.stack_bytes},
      {"static_shared_bytes", kernel.static_shared_bytes},
      {"dynamic_shared_bytes", number_or_null(kernel.dynamic_shared_bytes)},
      {"barriers", number_or_null(kernel.barriers)},
      {"occupancy", reported(kernel.occupancy)},
      {"instructions", has_code ? ReportJson(kernel.code.size()) : ReportJson()},
      {"loops", has_code ? reported(kernel.loops) : ReportJson()},
      {"warnings", reported(kernel.warnings)}};
  if (with_code == WithCode::yes) {
    json["code"] = has_code ? reported(kernel.code) : ReportJson();
  }
  return json;
}

}  // namespace

std::string to_json(const Inspection& inspection, WithCode with_code) {
  ReportJson kernels = ReportJson::array();
  for (const KernelReport& kernel : inspection.kernels) {
    kernels.push_back(reported(kernel, with_code));
  }
  const ReportJson json = {{"version", 1}, {"kernels", kernels}, {"notes", inspection.notes}};
  return json.dump(2, ' ', false, ReportJson::error_handler_t::replace) + "\n";
}

}  // namespace warpsmith
