// Ends a kernel: holds it to what only the whole shows, and puts in its waits if asked to.
#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "amdgcn/analysis/program.hpp"
#include "amdgcn/builder/state.hpp"

namespace warpsmith::amdgcn {
namespace {

using Finder = std::vector<Lack> (*)(const Program&);

void require_whole(const KernelState& kernel) {
  for (const KernelLabel& label : kernel.labels) {
    if (label.is_used && !label.is_bound) {
      throw Error("label", "this label is branched to, but never bound", label.where);
    }
  }
  const std::string_view last =
      kernel.lines.empty() ? "" : std::string_view(kernel.lines.back().text);
  if (!last.starts_with("s_endpgm") && !last.starts_with("s_branch ")) {
    throw Error("label",
                fmt::format("'{}' would run past its end; end it with s_endpgm", kernel.name),
                kernel.where);
  }
  if (kernel.workgroup_size && kernel.workgroup_size->volume() > kernel.most_threads()) {
    throw Error("registers",
                fmt::format("with {} VGPRs and AGPRs, a workgroup has at most {} threads, not {}",
                            kernel.vector_registers(), kernel.most_threads(),
                            kernel.workgroup_size->volume()),
                kernel.where);
  }
}

// Its steps are the kernel's instructions, and know their C++ lines.
Program program_of(const KernelState& kernel) {
  const Report refuse = [&](const Diagnostic& error) {
    if (error.severity == Severity::error) {
      throw Error(error.kind, error.message, kernel.where);
    }
  };
  Program program =
      read_program(parse(module_text(kernel.gpu, {&kernel, 1}, false), kernel.name + ".s"), "",
                   refuse)
          .value();
  link_branches(program, refuse);
  auto step = program.steps.begin();
  for (const Line& line : kernel.lines) {
    if (!line.is_label) {
      (step++)->origin = line.where;
    }
  }
  return program;
}

// Each goes after any label, right before the instruction that needs it.
void insert(const std::vector<Lack>& lacks, KernelState& kernel) {
  std::vector<Line> lines;
  std::size_t step = 0;
  auto lack = lacks.begin();
  for (Line& line : kernel.lines) {
    if (!line.is_label && lack != lacks.end() && lack->step == step) {
      for (const std::string& cure : (lack++)->cure) {
        lines.push_back({cure, line.where});
      }
    }
    step += line.is_label ? 0 : 1;
    lines.push_back(std::move(line));
  }
  kernel.lines = std::move(lines);
}

// Waits come first, because each is a wait state too.
void settle_waits(KernelState& kernel, bool may_insert) {
  for (const Finder find : {find_missing_waits, find_missing_states}) {
    while (true) {
      const Program program = program_of(kernel);
      const std::vector<Lack> lacks = find(program);
      if (lacks.empty()) {
        break;
      }
      if (!may_insert) {
        throw Error(std::string(lacks[0].kind), to_string(lacks[0]) + ", or set inserts_waits",
                    *program.steps[lacks[0].step].origin);
      }
      insert(lacks, kernel);
    }
  }
}

}  // namespace

ModuleBuilder::ModuleBuilder(std::string_view target, const ModuleOptions& options,
                             Location where) {
  const std::optional<Gpu> gpu = gpu_named(target);
  if (!gpu) {
    throw Error("target", fmt::format("the builder knows {}, and not '{}'", known_gpus, target),
                where);
  }
  state_ = std::make_shared<ModuleState>(ModuleState{*gpu, options});
}

void ModuleBuilder::kernel(std::string_view name, const std::function<void(Builder&)>& body,
                           Location where) {
  require_name(name, where);
  if (std::ranges::count(state_->kernels, name, &KernelState::name) > 0) {
    throw Error("name", fmt::format("the module has a kernel '{}' already", name), where);
  }
  KernelState kernel(state_->gpu, std::string(name), where);
  Builder builder(kernel);
  body(builder);
  require_whole(kernel);
  settle_waits(kernel, state_->options.inserts_waits);
  state_->kernels.push_back(std::move(kernel));
}

std::string ModuleBuilder::text() const {
  return module_text(state_->gpu, state_->kernels, state_->options.line_info);
}

}  // namespace warpsmith::amdgcn
