// AMDGCN is already machine code, and its descriptors state what it uses. So no tool is run.
#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "amdgcn/analysis/kernels.hpp"
#include "amdgcn/analysis/origins.hpp"
#include "inspect/cures.hpp"
#include "inspect/loops.hpp"
#include "inspect/module_report.hpp"
#include "runtime/modules/entry_point.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::inspection {
namespace {

AssemblyLine line_at(const amdgcn::Place& place) {
  const Diagnostic located = place.diagnose({}, "");
  return {located.file, located.line};
}

std::string statement_at(const amdgcn::Place& place) {
  const Diagnostic located = place.diagnose({}, "");
  std::string_view text = located.source_line;
  text.remove_prefix(std::min<std::size_t>(std::max(located.column, 1) - 1, text.size()));
  cut(text, ";");
  cut(text, "//");
  return std::string(trim(text));
}

// One past the last step that can be reached from `first`.
std::size_t end_of_kernel(const amdgcn::Program& program, std::size_t first) {
  std::size_t end = std::min(first + 1, program.steps.size());
  for (std::size_t step = first; step < end; ++step) {
    for (const std::size_t next : program.steps[step].successors) {
      end = std::max(end, next + 1);
    }
  }
  return end;
}

void add_steps(KernelReport& report, const amdgcn::Program& program, std::size_t first) {
  const amdgcn::Origins origins(program);
  const std::size_t end = end_of_kernel(program, first);
  Successors successors(end - first);
  for (std::size_t i = first; i < end; ++i) {
    const amdgcn::Step& step = program.steps[i];
    const std::string opcode(step.match.name.empty() ? "data" : step.match.name);
    report.code.push_back({statement_at(step.place), opcode, {}, line_at(step.place)});
    report.code.back().source.origin = origins.of(i);
    for (const std::size_t next : step.successors) {
      if (next >= first) {
        successors[i - first].push_back(next - first);
      }
    }
  }
  for (const auto& [label, step] : program.labels) {
    if (step > first && step < end) {
      report.code[step - first].labels.push_back(label);
    }
  }
  report.loops = find_loops(report.code, std::move(successors));
}

// The hardware reads only the descriptor. But a compiler may state more there than it uses, to
// lower the occupancy, or an expression that only the linker knows. The metadata then has the
// count.
void add_resources(KernelReport& report, const amdgcn::Descriptor& descriptor,
                   const amdgcn::KernelMetadata& metadata) {
  const auto stated = [&](std::string_view field, std::uint32_t otherwise) {
    return static_cast<std::uint32_t>(descriptor.value_of(field).value_or(otherwise));
  };
  report.registers = stated("next_free_vgpr", metadata.vector_registers);
  report.stack_bytes = stated("private_segment_fixed_size", 0);
  report.static_shared_bytes = stated("group_segment_fixed_size", metadata.lds_bytes);

  const std::uint32_t used =
      metadata.vector_registers > 0 ? metadata.vector_registers : report.registers;
  const std::uint32_t vgprs = std::min(used, stated("accum_offset", used));
  report.amd = {.vgprs = vgprs,
                .agprs = metadata.agprs.value_or(used - vgprs),
                .sgprs = metadata.sgprs > 0 ? metadata.sgprs : stated("next_free_sgpr", 0),
                .spilled_vgprs = metadata.spilled_vgprs,
                .spilled_sgprs = metadata.spilled_sgprs};
}

// SGPRs are spilled to the lanes of a VGPR, which costs no access to memory.
void add_spill_warning(KernelReport& report) {
  if (report.amd->spilled_vgprs > 0) {
    report.warnings.push_back({"spill",
                               fmt::format("'{}' spills {} to scratch memory", report.name,
                                           count_of(report.amd->spilled_vgprs, "VGPR")),
                               std::string(cure_for_amd_spills), report.source});
  }
}

}  // namespace

std::vector<DeclaredKernel> report_amdgcn(const ModuleText& module, const InspectOptions& options) {
  const amdgcn::Program program = amdgcn::read_loadable_program(module.text, module.name);
  const std::string target(to_string(program.gpu));
  if (!options.target.empty()) {
    ModuleContents{module.name, {}, target}.require_target(
        std::string(Target(options.target).name()), "the target");
  }
  std::map<std::string, amdgcn::KernelMetadata> described;
  for (const amdgcn::KernelMetadata& metadata : amdgcn::kernels_of(program)) {
    described[metadata.label] = metadata;
  }
  std::vector<DeclaredKernel> kernels;
  for (const amdgcn::Descriptor& descriptor : program.descriptors) {
    const amdgcn::KernelMetadata& metadata = described[descriptor.kernel];
    DeclaredKernel kernel = {{metadata.name.empty() ? descriptor.kernel : metadata.name,
                              line_at(descriptor.place), target}};
    if (metadata.required_size) {
      kernel.threads = static_cast<std::uint32_t>(metadata.required_size->volume());
    } else if (metadata.most_threads > 0) {
      kernel.threads = metadata.most_threads;
    }
    add_resources(kernel.report, descriptor, metadata);
    add_steps(kernel.report, program, program.labels.at(descriptor.kernel));
    add_spill_warning(kernel.report);
    kernels.push_back(std::move(kernel));
  }
  return kernels;
}

}  // namespace warpsmith::inspection
