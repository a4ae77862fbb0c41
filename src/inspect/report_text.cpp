// An inspection as text for people.
#include <string>
#include <string_view>
#include <vector>

#include <fmt/core.h>

#include "inspect/occupancy.hpp"
#include "warpsmith/runtime/inspect.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith {
namespace {

std::string table_row(std::string_view name, std::string_view value) {
  return fmt::format("  {:<15}{}\n", name, value);
}

std::string where(const AssemblyLine& source) {
  if (source.line == 0) {
    return "an unknown line";
  }
  const std::string origin = source.origin.empty() ? "" : fmt::format(" ({})", source.origin);
  return fmt::format("{}:{}{}", source.file, source.line, origin);
}

std::string heading_of(const KernelReport& kernel) {
  return fmt::format("kernel {}{}{} for {}{}\n", kernel.name,
                     kernel.variant.empty() ? "" : fmt::format(" (variant {})", kernel.variant),
                     kernel.launch == 0 ? "" : fmt::format(" (launch {})", kernel.launch),
                     kernel.target, kernel.assembler.empty() ? "" : ", by " + kernel.assembler);
}

std::string shared_memory_of(const KernelReport& kernel) {
  std::string text = fmt::format("{} bytes static", kernel.static_shared_bytes);
  if (kernel.dynamic_shared_bytes) {
    text += fmt::format(", {} bytes dynamic", *kernel.dynamic_shared_bytes);
  }
  return text;
}

std::string nvidia_resources(const KernelReport& kernel) {
  const std::string spills = kernel.spill_store_bytes + kernel.spill_load_bytes == 0
                                 ? "none"
                                 : fmt::format("{} bytes of stores, {} bytes of loads",
                                               kernel.spill_store_bytes, kernel.spill_load_bytes);
  return table_row("registers", fmt::format("{} per thread", kernel.registers)) +
         table_row("spills", spills) +
         table_row("stack", fmt::format("{} bytes per thread", kernel.stack_bytes)) +
         table_row("shared memory", shared_memory_of(kernel));
}

std::string amd_resources(const KernelReport& kernel) {
  const AmdRegisters& used = *kernel.amd;
  std::string registers = fmt::format("{}, {}, {}", count_of(used.vgprs, "VGPR"),
                                      count_of(used.agprs, "AGPR"), count_of(used.sgprs, "SGPR"));
  if (kernel.registers > used.vgprs + used.agprs) {
    registers += fmt::format("; the descriptor asks for {} vector registers", kernel.registers);
  }
  const std::string spills = used.spilled_vgprs + used.spilled_sgprs == 0
                                 ? "none"
                                 : fmt::format("{}, {}", count_of(used.spilled_vgprs, "VGPR"),
                                               count_of(used.spilled_sgprs, "SGPR"));
  return table_row("registers", registers) + table_row("spills", spills) +
         table_row("scratch", fmt::format("{} bytes per thread", kernel.stack_bytes)) +
         table_row("LDS", shared_memory_of(kernel));
}

std::string occupancy_rows(const KernelReport& kernel) {
  const Occupancy& occupancy = kernel.occupancy;
  std::string text = fmt::format(
      "{} of {}{} per {}: ", count_of(occupancy.blocks, kernel.amd ? "workgroup" : "block"),
      count_of(occupancy.threads, "thread"), occupancy.is_assumed ? " (assumed)" : "",
      kernel.amd ? "compute unit" : "multiprocessor");
  if (occupancy.blocks == 0) {
    text += "it cannot be launched";
  } else {
    text +=
        fmt::format("{} of {} {} ({:.0f}%)", occupancy.warps, occupancy.most_warps,
                    kernel.amd ? "waves" : "warps", 100.0 * occupancy.warps / occupancy.most_warps);
    if (kernel.amd) {
      text += fmt::format(", {} per SIMD", 1.0 * occupancy.warps / inspection::schedulers);
    }
  }
  return table_row("occupancy", text) + table_row("limited by", join(occupancy.limited_by, ", "));
}

std::string mix_lines(const std::vector<OpcodeCount>& mix, const std::string& indent) {
  constexpr std::size_t columns = 100;
  std::string lines;
  std::string line;
  for (const OpcodeCount& entry : mix) {
    const std::string item = fmt::format("{} {}", entry.count, entry.opcode);
    if (!line.empty() && indent.size() + line.size() + item.size() + 3 > columns) {
      lines += fmt::format("{}{},\n", indent, line);
      line.clear();
    }
    line += (line.empty() ? "" : ", ") + item;
  }
  return fmt::format("{}{}{}\n", lines, indent, line);
}

std::string loop_lines(const MachineLoop& loop) {
  const std::string indent(2 * static_cast<std::size_t>(loop.depth), ' ');
  std::string size = count_of(loop.instructions, "instruction");
  if (loop.out_of_line > 0) {
    size += fmt::format(" and {} out of line", loop.out_of_line);
  }
  if (loop.shortest_iteration < loop.instructions) {
    size += fmt::format(", {} in its shortest iteration", loop.shortest_iteration);
  }
  return fmt::format("{}loop at {}: {}\n{}", indent, where(loop.source), size,
                     mix_lines(loop.mix, indent + "  | "));
}

std::string warning_lines(const AssemblerWarning& warning) {
  const bool has_code = !warning.code.empty() && warning.code != "spill";
  Diagnostic diagnostic = {
      .kind = FindingKind::performance,
      .message = has_code ? fmt::format("({}) {}", warning.code, warning.message) : warning.message,
      .file = warning.source.file,
      .line = warning.source.line,
      .source_line = warning.source_text,
      .severity = Severity::warning};
  if (!warning.source.origin.empty()) {
    diagnostic.notes.push_back("built at " + warning.source.origin);
  }
  if (!warning.cure.empty()) {
    diagnostic.notes.push_back("cure: " + warning.cure);
  }
  return to_string(diagnostic) + "\n";
}

// An instruction's source is shown where it differs from that of the one before.
std::string listing_of(const KernelReport& kernel) {
  std::string listing;
  int previous_line = 0;
  for (const MachineInstruction& instruction : kernel.code) {
    for (const std::string& label : instruction.labels) {
      listing += label + ":\n";
    }
    const int line = instruction.source.line;
    listing += line == previous_line
                   ? fmt::format("    {}\n", instruction.text)
                   : fmt::format("    {:<60} // {}\n", instruction.text, where(instruction.source));
    previous_line = line;
  }
  return listing;
}

std::string kernel_lines(const KernelReport& kernel, WithCode with_code) {
  std::string text = heading_of(kernel);
  text += kernel.amd ? amd_resources(kernel) : nvidia_resources(kernel);
  text += occupancy_rows(kernel);
  if (!kernel.code.empty()) {
    text += table_row("code", fmt::format("{}, {}", count_of(kernel.code.size(), "instruction"),
                                          count_of(kernel.loops.size(), "loop")));
  }
  for (const MachineLoop& loop : kernel.loops) {
    text += loop_lines(loop);
  }
  if (with_code == WithCode::yes && !kernel.code.empty()) {
    text += fmt::format("\n{}:\n{}", kernel.name, listing_of(kernel));
  }
  for (const AssemblerWarning& warning : kernel.warnings) {
    text += warning_lines(warning);
  }
  return text;
}

}  // namespace

std::string to_string(const Inspection& inspection, WithCode with_code) {
  std::string text;
  for (const KernelReport& kernel : inspection.kernels) {
    text += (text.empty() ? "" : "\n") + kernel_lines(kernel, with_code);
  }
  for (const std::string& note : inspection.notes) {
    text += fmt::format("note: {}\n", note);
  }
  return text;
}

}  // namespace warpsmith
