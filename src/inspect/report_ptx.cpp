// Assembles PTX, and joins the log and the machine code to the text.
#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "inspect/cures.hpp"
#include "inspect/module_report.hpp"
#include "inspect/ptx_lines.hpp"
#include "inspect/sass.hpp"
#include "inspect/suspects.hpp"
#include "runtime/cuda/ptxas.hpp"
#include "runtime/cuda/ptxas_log.hpp"
#include "runtime/modules/entry_point.hpp"
#include "support/affixes.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::inspection {
namespace {

std::string name_of_ptxas(const std::string& program) {
  std::string version;
  try {
    version = ptxas_version(program);
  } catch (const Unavailable& error) {
    throw Unavailable(error.diagnostic().message +
                      "; inspecting PTX needs the ptxas of a CUDA toolkit, so put it on the PATH "
                      "or give its path with --ptxas");
  }
  const std::optional<int> release = release_in(version);
  return release ? fmt::format("ptxas {}.{}", *release / 1000, *release % 1000 / 10) : "ptxas";
}

// A toolkit's own nvdisasm reads all that its ptxas writes, and a newer one may not.
std::string nvdisasm_for(const std::filesystem::path& ptxas) {
  const std::filesystem::path beside = ptxas.parent_path() / "nvdisasm";
  std::error_code missing;
  return std::filesystem::exists(beside, missing) ? beside.string() : "nvdisasm";
}

std::string own_target(const ptx::Module& module) {
  for (const ptx::Node word : ptx::find_directive(module.root(), ".target").children()) {
    std::string_view name = word.text();
    if (remove_prefix(name, "sm_") || remove_prefix(name, "compute_")) {
      return fmt::format("sm_{}", name);
    }
  }
  throw Error(Diagnostic{FindingKind::target, "this module has no .target", module.name()});
}

// The names of the arrays whose size the launch gives.
std::set<std::string_view> dynamic_shared_arrays(const ptx::Module& module) {
  std::set<std::string_view> names;
  for (const ptx::VariableView& variable : ptx::variables(module)) {
    if (variable.space == Space::shared && variable.bytes() == 0) {
      names.insert(variable.name);
    }
  }
  return names;
}

bool mentions_any(ptx::Node body, const std::set<std::string_view>& names) {
  bool is_found = false;
  ptx::walk(body, [&](ptx::Node node) { is_found = is_found || names.contains(node.text()); });
  return is_found;
}

bool is_same_code(const Sass& a, const Sass& b) {
  return std::ranges::equal(a, b, [](const auto& left, const auto& right) {
    return std::ranges::equal(left.second, right.second, {}, &MachineInstruction::text,
                              &MachineInstruction::text);
  });
}

class PtxReporter {
 public:
  PtxReporter(const ModuleText& source, const InspectOptions& options)
      : source_(source),
        options_(options),
        module_(ptx::parse(source.text, source.name)),
        lines_(module_),
        functions_(ptx::functions(module_)),
        target_(Target(options.target.empty() ? own_target(module_) : options.target).name()),
        assembler_(name_of_ptxas(options.ptxas)) {}

  std::vector<DeclaredKernel> report(std::vector<std::string>& notes) const {
    const MachineCode whole = assemble("");
    const PtxasLog log = read_ptxas_log(whole.log);
    Sass sass = options_.disassemble ? disassemble(whole.image, notes) : Sass();
    const std::vector<ptx::FunctionView> kernels = ptx::kernels(module_);
    // Some messages name no function, and a called function's spills name no kernel.
    const bool is_ambiguous =
        kernels.size() > 1 &&
        (!log.messages.empty() || std::ranges::any_of(log.functions, [](const auto& function) {
          return function.spills() && function.registers == 0;
        }));
    std::vector<DeclaredKernel> reports;
    for (const ptx::FunctionView& kernel : kernels) {
      const std::string name(kernel.name);
      KernelReport& report = reports.emplace_back(declared(kernel)).report;
      add_code(report, std::move(sass[name]));
      add_log(report, is_ambiguous ? read_ptxas_log(assemble(name).log) : log);
    }
    return reports;
  }

 private:
  MachineCode assemble(const std::string& only_kernel) const {
    try {
      return run_ptxas(source_.text, source_.name, target_,
                       {options_.disassemble, options_.ptxas, only_kernel});
    } catch (const Error& error) {
      if (std::string_view(error.what()).find("'gpu-name'") == std::string_view::npos) {
        throw;
      }
      throw Unavailable(fmt::format("{} does not know {}; give another --target or --ptxas",
                                    assembler_, target_));
    }
  }

  Sass disassemble(const std::string& cubin, std::vector<std::string>& notes) const {
    const std::string nvdisasm = nvdisasm_for(options_.ptxas);
    try {
      Sass sass = read_sass(cubin, nvdisasm);
      if (!source_.stored_code.empty() &&
          !is_same_code(sass, read_sass(source_.stored_code, nvdisasm))) {
        notes.push_back(fmt::format(
            "the machine code in {} differs from what {} makes of its text, which is what is "
            "reported; give the ptxas that compiled it with --ptxas",
            source_.name, assembler_));
      }
      return sass;
    } catch (const Unavailable& error) {
      notes.push_back(
          fmt::format("the machine code and its loops are missing, because they need "
                      "the nvdisasm of a CUDA toolkit: {}",
                      error.diagnostic().message));
      return {};
    }
  }

  DeclaredKernel declared(const ptx::FunctionView& kernel) const {
    DeclaredKernel declared = {
        .report = {std::string(kernel.name), lines_.at(line_of(kernel.node)), target_, assembler_},
        .takes_dynamic_shared = mentions_any(kernel.body, dynamic_shared_arrays(module_))};
    for (const char* directive : {".maxntid", ".reqntid"}) {
      if (const std::optional<Dim3> block = kernel.dimensions(directive)) {
        declared.threads = static_cast<std::uint32_t>(block->volume());
      }
    }
    return declared;
  }

  void add_code(KernelReport& report, std::vector<MachineInstruction> code) const {
    for (MachineInstruction& instruction : code) {
      instruction.source = lines_.at(instruction.source.line);
    }
    report.loops = find_loops(code, successors_in_sass(code));
    report.code = std::move(code);
  }

  void add_log(KernelReport& report, const PtxasLog& log) const {
    const auto own = std::ranges::find(log.functions, report.name, &FunctionUsage::name);
    if (own == log.functions.end()) {
      throw Unavailable(
          fmt::format("the log of {} says nothing of '{}'", options_.ptxas, report.name));
    }
    report.registers = own->registers;
    report.stack_bytes = own->stack_bytes;
    report.static_shared_bytes = own->shared_bytes;
    report.barriers = own->barriers;
    for (const PtxasMessage& message : log.messages) {
      add_message(report, message);
    }
    for (const FunctionUsage& usage : log.functions) {
      if (usage.spills() && (usage.name == report.name || usage.registers == 0)) {
        report.spill_store_bytes += usage.spill_store_bytes;
        report.spill_load_bytes += usage.spill_load_bytes;
        const int line = line_of_spill(report, function_named(usage.name, report));
        report.warnings.push_back(warning("spill", describe_spills(usage), cure_for_spills, line));
      }
    }
  }

  void add_message(KernelReport& report, const PtxasMessage& message) const {
    const Cure cure = cure_for(message.text);
    const int line =
        message.line > 0
            ? message.line
            : line_of(find_suspect(function_named(message.function, report), cure.suspect));
    // ptxas warns of the whole text as it parses it, whichever kernel it compiles.
    if (const ptx::Node owner = lines_.function_at(line)) {
      const ptx::FunctionView function(owner);
      if (function.is_kernel && function.name != report.name) {
        return;
      }
    }
    // An unrolled loop repeats a message for each copy of the instruction.
    const auto is_same = [&](const AssemblerWarning& earlier) {
      return earlier.message == message.text && earlier.source.line == line;
    };
    if (std::ranges::none_of(report.warnings, is_same)) {
      report.warnings.push_back(warning(message.code, message.text, cure.advice, line));
    }
  }

  // The kernel stands in for a function that the text does not have.
  const ptx::FunctionView& function_named(std::string_view name, const KernelReport& kernel) const {
    const auto found = std::ranges::find(functions_, name, &ptx::FunctionView::name);
    return found != functions_.end()
               ? *found
               : *std::ranges::find(functions_, kernel.name, &ptx::FunctionView::name);
  }

  // The first store to local memory that the function's text does not have.
  int line_of_spill(const KernelReport& report, const ptx::FunctionView& function) const {
    for (const MachineInstruction& instruction : report.code) {
      const int line = instruction.source.line;
      if (instruction.opcode == "STL" && lines_.function_at(line).id() == function.node.id() &&
          lines_.text_at(line).find(".local") == std::string::npos) {
        return line;
      }
    }
    return line_of(function.node);
  }

  AssemblerWarning warning(std::string code, std::string message, std::string_view cure,
                           int line) const {
    return {std::move(code), std::move(message), std::string(cure), lines_.at(line),
            lines_.text_at(line)};
  }

  const ModuleText& source_;
  const InspectOptions& options_;
  ptx::Module module_;
  PtxLines lines_;
  std::vector<ptx::FunctionView> functions_;
  std::string target_;
  std::string assembler_;
};

}  // namespace

std::vector<DeclaredKernel> report_ptx(const ModuleText& module, const InspectOptions& options,
                                       std::vector<std::string>& notes) {
  ModuleContents{module.name, {}}.require_target(options.target, "the target");
  return PtxReporter(module, options).report(notes);
}

}  // namespace warpsmith::inspection
