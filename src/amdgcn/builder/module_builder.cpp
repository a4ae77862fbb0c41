// Adds kernels, functions and data to a module. Runs the checks that need a function's complete
// code, and inserts missing waits if `inserts_waits` is set.
#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "amdgcn/analysis/lacks.hpp"
#include "amdgcn/builder/state.hpp"
#include "support/affixes.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::amdgcn {
namespace {

void require_whole(const KernelState& kernel) {
  for (const KernelLabel& label : kernel.labels) {
    if (label.is_used && !label.is_bound) {
      throw Error(FindingKind::label, "this label is branched to, but never bound", label.where);
    }
  }
  const std::string_view last =
      kernel.lines.empty() ? "" : std::string_view(kernel.lines.back().text);
  const bool ends = !last.ends_with(':') && !falls_through(last.substr(0, last.find(' ')));
  if (!ends && !kernel.is_open) {
    throw Error(FindingKind::label,
                fmt::format("'{}' would run past its end; end it with {}", kernel.heading.name,
                            kernel.is_kernel() ? "s_endpgm" : "s_setpc_b64"),
                kernel.where);
  }
  if (kernel.workgroup_size && kernel.workgroup_size->volume() > kernel.most_threads()) {
    throw Error(FindingKind::registers,
                fmt::format("with {} VGPRs and AGPRs, a workgroup has at most {} threads, not {}",
                            kernel.vector_registers(), kernel.most_threads(),
                            kernel.workgroup_size->volume()),
                kernel.where);
  }
}

// The hardware puts the base of scratch memory in s[2:3], and the wavefront's offset in s7, after
// the workgroup ids. The prologue moves the ids to where a kernel without scratch memory has them.
void set_up_flat_scratch(KernelState& kernel) {
  for (const auto& [field, value] : kernel.descriptor_overrides) {
    if (moves_inputs(field)) {
      throw Error(FindingKind::descriptor,
                  fmt::format("on {}, scratch() cannot go with {}", to_string(kernel.gpu), field),
                  kernel.where);
    }
  }
  std::vector<Line> lines;
  for (const char* text : {"s_add_u32 flat_scratch_lo, s2, s7", "s_addc_u32 flat_scratch_hi, s3, 0",
                           "s_mov_b32 s2, s4", "s_mov_b32 s3, s5", "s_mov_b32 s4, s6"}) {
    lines.push_back({text, kernel.where});
  }
  kernel.lines.insert(kernel.lines.begin(), lines.begin(), lines.end());
  kernel.allocator.reach(File::scalar, 8);
}

// On gfx908 the hardware puts the ids of y and z in v1 and v2. The prologue packs them into v0, as
// later GPUs do.
void pack_thread_ids(KernelState& kernel) {
  for (int axis = kernel.thread_axis(); axis > 0; --axis) {
    kernel.lines.insert(
        kernel.lines.begin(),
        {fmt::format("v_lshl_or_b32 v0, v{}, {}, v0", axis, 10 * axis), kernel.where});
  }
  kernel.allocator.reach(File::vgpr, kernel.thread_axis() + 1);
}

// Analyzes one item in isolation, so a branch to another item's symbol has no target.
Program program_of(const ModuleState& module, Item item, Location where) {
  const Report refuse = [&](const Diagnostic& finding) {
    if (finding.kind != FindingKind::label) {
      throw Error(finding.kind, finding.message, where);
    }
  };
  const Report refuse_errors = [&](const Diagnostic& finding) {
    if (finding.severity == Severity::error) {
      refuse(finding);
    }
  };
  const Reports reports = {refuse_errors, module.options.is_strict ? refuse : ignore_finding};
  ModuleState alone = {module.gpu, module.target, {.line_info = false}};
  alone.items.push_back(std::move(item));
  try {
    return read_program(parse(module_text(alone), "built.s"), {}, reports).value();
  } catch (const Error& error) {
    throw Error(error.diagnostic().kind, error.diagnostic().message, where);
  }
}

// The result has one step for each of the kernel's instructions, with its C++ line.
Program program_of(const ModuleState& module, const KernelState& kernel) {
  Program program = program_of(module, kernel, kernel.where);
  std::size_t step = 0;
  for (const Line& line : kernel.lines) {
    if (line.kind == Line::Kind::step) {
      program.steps.at(step++).origin = line.where;
    }
  }
  return program;
}

// Inserts each wait after any label, directly before the instruction that needs it.
void insert(const std::vector<Lack>& lacks, KernelState& kernel) {
  std::vector<Line> lines;
  std::size_t step = 0;
  auto lack = lacks.begin();
  for (Line& line : kernel.lines) {
    const bool is_step = line.kind == Line::Kind::step;
    if (is_step && lack != lacks.end() && lack->step == step) {
      for (const std::string& cure : (lack++)->cure) {
        lines.push_back({cure, line.where});
      }
    }
    step += is_step ? 1 : 0;
    lines.push_back(std::move(line));
  }
  kernel.lines = std::move(lines);
}

// `s_waitcnt` is inserted before `s_nop`, because each `s_waitcnt` also counts as a wait state.
void settle_waits(const ModuleState& module, KernelState& kernel) {
  Program program = program_of(module, kernel);
  if (!module.options.checks_waits && !module.options.inserts_waits) {
    return;
  }
  for (const auto finder : {find_missing_waits, find_missing_states}) {
    const auto find = [&] {
      return finder(program, blocks_of(program), Rules::cautious);
    };
    for (std::vector<Lack> lacks = find(); !lacks.empty(); lacks = find()) {
      if (!module.options.inserts_waits) {
        throw Error(lacks[0].kind, to_string(lacks[0]) + ", or set inserts_waits",
                    *program.steps[lacks[0].step].origin);
      }
      insert(lacks, kernel);
      program = program_of(module, kernel);
    }
  }
}

Heading checked(Heading heading, const ModuleState& module, Location where) {
  const std::string& name = heading.name;
  const bool may_be_any = heading.kind == SymbolKind::function || heading.kind == SymbolKind::data;
  if (may_be_any ? name.find_first_of("\"\\\r\n") != std::string::npos : !is_plain_symbol(name)) {
    throw Error(FindingKind::name,
                fmt::format("'{}' is not a name as the assembler has them", name), where);
  }
  if (module.symbols.contains(name)) {
    throw Error(FindingKind::name, fmt::format("the module has a symbol '{}' already", name),
                where);
  }
  require_alignment(heading.alignment, where);
  require_one_line(heading.section, where);
  return heading;
}

void add(ModuleState& module, Item item) {
  const std::string name = std::visit([](const auto& one) { return one.heading.name; }, item);
  if (!name.empty()) {
    module.symbols.insert(name);
  }
  module.items.push_back(std::move(item));
}

void add_code(ModuleState& module, KernelState kernel) {
  require_whole(kernel);
  if (kernel.sets_up_flat_scratch()) {
    set_up_flat_scratch(kernel);
  }
  if (kernel.gpu == Gpu::gfx908 && kernel.uses_thread_ids) {
    pack_thread_ids(kernel);
  }
  settle_waits(module, kernel);
  for (const auto& [name, text] : kernel.strings) {
    add(module,
        DataState{{SymbolKind::data, name, {}}, {line_of(Data::string(text), kernel.where)}});
  }
  module.symbols.insert(kernel.symbols.begin(), kernel.symbols.end());
  add(module, std::move(kernel));
}

void add_data(ModuleState& module, DataState data, Location where) {
  program_of(module, data, where);  // Throws for text that the assembler would reject.
  add(module, std::move(data));
}

KernelState begin_code(const ModuleState& module, Heading heading, Location where) {
  KernelState code(module.gpu, checked(std::move(heading), module, where), where);
  const std::string& name = code.heading.name;
  code.label_prefix = ".L" + (is_plain_symbol(name) ? name : std::to_string(module.items.size()));
  code.is_strict = module.options.is_strict;
  return code;
}

// Each feature may appear at most once, in alphabetical order.
bool are_features(std::string_view text) {
  for (const std::string feature : {":sramecc", ":xnack"}) {
    if (!remove_prefix(text, feature + "+")) {
      remove_prefix(text, feature + "-");
    }
  }
  return text.empty();
}

}  // namespace

Heading::Heading(SymbolKind kind, std::string_view name, const Placement& placement)
    : kind(kind),
      name(name),
      section(placement.section),
      alignment(placement.alignment),
      linkage(placement.linkage.value_or(kind == SymbolKind::kernel ? Linkage::global
                                                                    : Linkage::local)),
      visibility(placement.visibility) {
  constexpr std::array<std::uint32_t, 4> usual_alignments = {256, 4, 8, 1};
  if (alignment == 0) {
    alignment = usual_alignments.at(static_cast<std::size_t>(kind));
  }
  if (section.empty()) {
    section = kind == SymbolKind::data ? ".rodata" : ".text";
  }
}

std::optional<Gpu> gpu_of_target(std::string_view target) {
  const std::size_t end = std::min(target.find(':'), target.size());
  return are_features(target.substr(end)) ? gpu_named(target.substr(0, end)) : std::nullopt;
}

ModuleBuilder::ModuleBuilder(std::string_view target, const ModuleOptions& options,
                             Location where) {
  const std::optional<Gpu> gpu = gpu_of_target(target);
  if (!gpu) {
    throw Error(FindingKind::target,
                fmt::format("'{}' is not a supported AMDGCN target; use {}", target,
                            target_names(GpuVendor::amd)),
                where);
  }
  if (options.code_object_version < 4 || options.code_object_version > 6) {
    throw Error(
        FindingKind::target,
        fmt::format("a code object's version is 4, 5 or 6, not {}", options.code_object_version),
        where);
  }
  state_ = std::make_shared<ModuleState>(ModuleState{*gpu, std::string(target), options});
}

Signature ModuleBuilder::kernel(std::string_view name, const Body& body, Location where) {
  return kernel(name, {}, body, where);
}

Signature ModuleBuilder::kernel(std::string_view name, const Placement& placement, const Body& body,
                                Location where) {
  KernelState code = begin_code(*state_, {SymbolKind::kernel, name, placement}, where);
  Builder builder(code, *state_);
  body(builder);
  Signature signature = std::move(code.signature);
  add_code(*state_, std::move(code));
  return signature;
}

void ModuleBuilder::function(std::string_view name, const Placement& placement, const Body& body,
                             Location where) {
  KernelState code = begin_code(*state_, {SymbolKind::function, name, placement}, where);
  Builder builder(code, *state_);
  body(builder);
  add_code(*state_, std::move(code));
}

void ModuleBuilder::data(std::string_view name, const Placement& placement,
                         const std::vector<Data>& contents, Location where) {
  DataState data = {checked({SymbolKind::data, name, placement}, *state_, where), {}};
  for (const Data& run : contents) {
    data.lines.push_back(line_of(run, where));
  }
  add_data(*state_, std::move(data), where);
}

void ModuleBuilder::declare(std::string_view name, const Placement& placement,
                            std::optional<Value> value, Location where) {
  DataState symbol = {checked({SymbolKind::declared, name, placement}, *state_, where), {}};
  if (value) {
    symbol.lines.push_back({fmt::format(".set {}, {}", name, constant_text(*value, where)), where});
  }
  add_data(*state_, std::move(symbol), where);
}

void ModuleBuilder::metadata(std::string_view key, std::string_view yaml, Location where) {
  require_one_line(key, where);
  require_one_line(yaml, where);
  set_field(state_->metadata_overrides, key, yaml);
}

std::string ModuleBuilder::text() const {
  for (const Item& item : state_->items) {
    const auto* code = std::get_if<KernelState>(&item);
    for (const Line& branch :
         code != nullptr ? std::span(code->named_branches) : std::span<const Line>()) {
      if (!state_->symbols.contains(branch.text)) {
        throw Error(FindingKind::label,
                    fmt::format("the module has no symbol '{}' to branch to", branch.text),
                    branch.where);
      }
    }
  }
  return module_text(*state_);
}

warpsmith::Program build_program(const std::string& name, std::string_view target,
                                 const ModuleBuilder::Body& body, Location where) {
  ModuleBuilder module(target, {.inserts_waits = true, .pads_code = true}, where);
  Signature signature = module.kernel(name, body, where);
  return {module.text(), name, std::move(signature)};
}

}  // namespace warpsmith::amdgcn
