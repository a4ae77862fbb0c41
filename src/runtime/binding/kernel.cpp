// Turns the arguments of a signature into the parameters of a launch.
#include "warpsmith/runtime/kernel.hpp"

#include <algorithm>
#include <cstring>
#include <iterator>
#include <utility>

#include <fmt/core.h>

#include "runtime/backend.hpp"
#include "runtime/binding/binding.hpp"
#include "runtime/binding/map_of.hpp"
#include "runtime/binding/number.hpp"
#include "runtime/binding/sequence.hpp"
#include "runtime/binding/variants.hpp"
#include "runtime/graph_resources.hpp"
#include "runtime/modules/module_warnings.hpp"
#include "support/bits.hpp"
#include "warpsmith/runtime/bundle.hpp"
#include "warpsmith/runtime/tuning.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith {
namespace {

// Passes the map to `use`, which throws if TMA does not allow it.
template <class Use>
auto with_map(const pass::Map& map, const Tensor& tensor, const Binding& binding, const Use& use) {
  const TensorMapSpec spec = map_of(map, tensor, binding);
  try {
    return use(spec);
  } catch (const Error& error) {
    if (error.diagnostic().kind != FindingKind::tensor_map) {
      throw;
    }
    binding.refuse(
        fmt::format("TMA cannot address '{}': {} (a map counts the dimensions of {} from the last)",
                    map.tensor, error.diagnostic().message, to_string(tensor.shape)));
  }
}

[[gnu::always_inline]] inline std::uint64_t value_bits(const pass::Value& source, Slot slot,
                                                       const Binding& binding) {
  const std::int64_t value = binding.value(slot, source.value);
  const auto bits =
      is_float(source.type) ? number_bits(value, source.type) : integer_bits(value, source.type);
  if (!bits) {
    binding.refuse(fmt::format("{} does not fit in {}{}", to_string(source.value),
                               to_string(source.type), binding.values_in(source.value)),
                   source.value);
  }
  return *bits;
}

bool is_word(const ParameterSource& source) {
  return std::holds_alternative<pass::Pointer>(source) ||
         std::holds_alternative<pass::Scalar>(source) ||
         std::holds_alternative<pass::Value>(source);
}

// The parameter's value is in the low bytes of the result.
template <class Source>
[[gnu::always_inline]] inline std::uint64_t word_for(const Source& source, std::size_t index,
                                                     std::span<const Tensor> tensors,
                                                     const Binding& binding) {
  if (const auto* value = std::get_if<pass::Value>(&source)) {
    return value_bits(*value, static_cast<Slot>(index), binding);
  }
  if (std::holds_alternative<pass::Pointer>(source)) {
    return reinterpret_cast<std::uintptr_t>(tensors[index].data);
  }
  return binding.scalar_bits(index);
}

void fill_struct(std::byte* bytes, const pass::Fields& fields,
                 const CompiledSignature::Parameter& compiled, std::span<const Tensor> tensors,
                 const Binding& binding) {
  std::memset(bytes, 0, fields.size);
  for (std::size_t i = 0; i < fields.fields.size(); ++i) {
    const auto& [offset, source] = fields.fields[i];
    const std::uint64_t word = word_for(source, compiled.fields[i].index, tensors, binding);
    std::memcpy(bytes + offset, &word, compiled.fields[i].size);
  }
}

Dim3 grid_of(const CompiledSignature& signature, const Binding& binding) {
  const auto size = [&](std::size_t axis) {
    const Expr& expr = signature.declared.grid[axis];
    const std::int64_t value = binding.value(signature.grid[axis], expr);
    if (!fits_in(value, u32)) {
      binding.refuse(fmt::format("the grid cannot have size {}{}", value, binding.values_in(expr)),
                     expr);
    }
    return static_cast<std::uint32_t>(value);
  };
  return {size(0), size(1), size(2)};
}

bool is_empty_grid(Dim3 grid) {
  return grid.x == 0 || grid.y == 0 || grid.z == 0;
}

// Throws as a launch does when it computes the parameters.
void check_sources(const CompiledSignature& signature, std::span<const Tensor> tensors,
                   const Binding& binding) {
  for (std::size_t i = 0; i < signature.parameters.size(); ++i) {
    const ParameterSource& source = signature.declared.parameters[i];
    const std::size_t index = signature.parameters[i].index;
    if (is_word(source)) {
      word_for(source, index, tensors, binding);
    } else if (const auto* map = std::get_if<pass::Map>(&source)) {
      with_map(*map, tensors[index], binding, [](const TensorMapSpec& spec) { validate(spec); });
    } else {
      std::array<std::byte, CompiledSignature::max_struct_bytes> bytes;
      fill_struct(bytes.data(), std::get<pass::Fields>(source), signature.parameters[i], tensors,
                  binding);
    }
  }
}

// The CPU device checks the outputs of the launches that it runs, but an empty grid runs none.
void warn_of_unwritten_outputs(const Device& device, const CompiledSignature& signature,
                               const Binding& binding) {
  for (const Footprint& tensor : binding.footprints()) {
    if (device.info().id.kind == DeviceKind::cpu && tensor.end > tensor.begin &&
        tensor.spec->direction == Direction::output && !tensor.spec->is_partly_written) {
      device.report({.kind = FindingKind::uninitialized,
                     .message = fmt::format("the grid of '{}' is empty, so its output '{}' is left "
                                            "unwritten",
                                            signature.kernel, tensor.spec->name),
                     .severity = Severity::warning,
                     .kernel = signature.kernel});
    }
  }
}

LaunchConfig config_of(const Signature& signature) {
  return {{}, signature.block, signature.cluster, signature.shared_bytes, signature.dependent};
}

}  // namespace

struct Kernel::State {
  State(const Device& device, LoadedModule loaded, std::string_view entry, Signature declared)
      : module(std::move(loaded)),
        function(module.function(entry)),
        signature(std::move(declared), *function.entry_),
        config(checked_block(*function.entry_, device.info(), config_of(signature.declared))),
        resident_clusters(function.resident_clusters(config)) {
    if (resident_clusters < 1) {
      throw Error(FindingKind::launch,
                  fmt::format("not one cluster of '{}' fits on this device", signature.kernel));
    }
  }

  LoadedModule module;
  Function function;
  CompiledSignature signature;
  LaunchConfig config;
  int resident_clusters;
};

struct Kernel::Sequence {
  // Calls `act` with each launch from `first` on, and its arguments.
  template <class Act>
  void for_each_launch(std::size_t first, std::span<const Tensor> tensors,
                       std::span<const Number> scalars, const KernelArguments& scratch,
                       const Act& act) const {
    KernelArguments own;
    for (std::size_t i = first; i < launches.size(); ++i) {
      own.clear();
      compiled->pick(i, tensors, scalars, scratch, own);
      act(launches[i], own);
    }
  }

  void check(std::size_t first, std::span<const Tensor> tensors, std::span<const Number> scalars,
             KernelArguments& scratch) const {
    compiled->bind(tensors, scalars, device, scratch);
    for_each_launch(first, tensors, scalars, scratch,
                    [](const Kernel& kernel, const KernelArguments& own) {
                      kernel.check(own.tensors(), own.scalars());
                    });
  }

  bool may_accept(std::span<const Tensor> tensors, std::span<const Number> scalars) const {
    KernelArguments scratch;
    compiled->bind(tensors, scalars, device, scratch);
    bool all_may = true;
    for_each_launch(0, tensors, scalars, scratch,
                    [&](const Kernel& kernel, const KernelArguments& own) {
                      all_may = all_may && kernel.may_accept(own.tensors(), own.scalars());
                    });
    return all_may;
  }

  // If this were inlined, its argument lists would enlarge the stack frame of every ordinary
  // launch.
  [[gnu::noinline]] bool launch(const Stream& stream, std::span<const Tensor> tensors,
                                std::span<const Number> scalars) const {
    KernelArguments scratch;
    check(1, tensors, scalars, scratch);  // Launch 0 validates its own arguments as it runs.
    bool has_run = false;
    for_each_launch(0, tensors, scalars, scratch,
                    [&](const Kernel& kernel, const KernelArguments& own) {
                      has_run = kernel.launch(stream, own.tensors(), own.scalars()) || has_run;
                    });
    return has_run;
  }

  std::shared_ptr<const CompiledSequence> compiled;
  DeviceId device;
  std::vector<Kernel> launches = {};
};

Kernel::Kernel(const Device& device, Program program) {
  if (!program.launches.empty()) {
    Sequence sequence = {std::make_shared<CompiledSequence>(program), device.info().id};
    for (ProgramLaunch& launch : program.launches) {
      sequence.launches.emplace_back(device, std::move(launch.program));
    }
    sequence_ = std::make_shared<Sequence>(std::move(sequence));
    return;
  }
  const LoadedModule module = device.load(program.text, file_name_of(program));
  state_ = std::make_shared<State>(device, module, program.entry, std::move(program.signature));
  module.warnings_->check_formats(state_->signature);
}

Kernel::Kernel(const Device& device, const Bundle& bundle, const std::string& entry) {
  const std::string& name = bundle.signed_entry(entry);
  if (bundle.compiled_variants_) {
    variants_ = std::make_shared<LoadedVariants>(device, bundle);
    return;
  }
  if (bundle.sequence_) {
    Sequence sequence = {bundle.sequence_, device.info().id};
    for (const Bundle& launch : bundle.modules_) {
      sequence.launches.emplace_back(device, launch);
    }
    sequence_ = std::make_shared<Sequence>(std::move(sequence));
    return;
  }
  const LoadedModule module = device.load(bundle);
  state_ = std::make_shared<State>(device, module, name, bundle.signatures().at(name));
  module.warnings_->check_formats(state_->signature);
}

const std::string& Kernel::name() const {
  if (variants_) {
    return variants_->compiled().kernel();
  }
  return sequence_ ? sequence_->compiled->name() : state_->signature.kernel;
}

const Signature& Kernel::signature() const {
  if (variants_) {
    return variants_->compiled().signature();
  }
  return sequence_ ? sequence_->compiled->signature() : state_->signature.declared;
}

std::vector<LoadedModule> Kernel::modules() const {
  if (state_) {
    return {state_->module};
  }
  std::vector<LoadedModule> all;
  for (const Kernel& part : sequence_ ? sequence_->launches : variants_->kernels()) {
    std::ranges::move(part.modules(), std::back_inserter(all));
  }
  return all;
}

Buffer Kernel::variable(std::string_view name) const {
  if (state_) {
    return state_->module.variable(name);
  }
  std::vector<LoadedModule> owners = modules();
  std::erase_if(owners,
                [&](const LoadedModule& module) { return !contains(module.variables(), name); });
  if (owners.empty()) {
    throw Error(FindingKind::argument,
                fmt::format("no module of '{}' has a variable named '{}'", this->name(), name));
  }
  if (owners.size() > 1) {
    throw Error(
        FindingKind::argument,
        fmt::format("{} modules of '{}' have a variable named '{}'; choose one from modules()",
                    owners.size(), this->name(), name));
  }
  return owners[0].variable(name);
}

std::size_t Kernel::workspace_bytes(std::span<const Tensor> tensors,
                                    std::span<const Number> scalars) const {
  if (variants_) {
    return variants_->compiled().workspace_bytes(tensors, scalars);
  }
  return sequence_ ? sequence_->compiled->workspace_bytes(tensors, scalars) : 0;
}

bool Kernel::launch(const Stream& stream, std::span<const Tensor> tensors,
                    std::span<const Number> scalars, const Tuning* tuning) const {
  if (!state_) {
    return sequence_ ? sequence_->launch(stream, tensors, scalars)
                     : variants_->launch(stream, tensors, scalars, tuning);
  }
  const CompiledSignature& signature = state_->signature;
  const Function& function = state_->function;
  Backend& backend = stream.backend_of(function.backend_, "kernel");
  const Binding binding(signature, tensors, scalars, backend.info().id, state_->resident_clusters);
  LaunchConfig config = state_->config;
  config.grid = grid_of(signature, binding);
  if (is_empty_grid(config.grid)) {
    warn_of_unwritten_outputs(stream.device(), signature, binding);
    return false;
  }
  check_grid(*function.entry_, config);

  constexpr std::size_t most = CompiledSignature::max_arguments;
  std::array<TensorMap, most> storage;  // The largest kind of parameter.
  std::array<void*, most> parameters;
  std::array<std::byte, CompiledSignature::max_struct_bytes> structs;
  std::byte* next_struct = structs.data();
  for (std::size_t i = 0; i < signature.parameters.size(); ++i) {
    const ParameterSource& source = signature.declared.parameters[i];
    const std::size_t index = signature.parameters[i].index;
    parameters[i] = &storage[i];
    if (is_word(source)) {
      const std::uint64_t word = word_for(source, index, tensors, binding);
      std::memcpy(storage[i].bytes.data(), &word, sizeof word);
    } else if (const auto* map = std::get_if<pass::Map>(&source)) {
      storage[i] = with_map(*map, tensors[index], binding, [&](const TensorMapSpec& spec) {
        return stream.device().encode(spec);
      });
    } else {
      const auto& fields = std::get<pass::Fields>(source);
      fill_struct(next_struct, fields, signature.parameters[i], tensors, binding);
      parameters[i] = std::exchange(next_struct, next_struct + fields.size);
    }
  }
  backend.launch(stream.native(), function.handle_, config, parameters.data(),
                 binding.footprints());
  if (GraphResources* graph = GraphResources::recording(stream.native())) {
    graph->keep_launch(function.handle_, *function.entry_, parameters.data());
  }
  return true;
}

void Kernel::check(std::span<const Tensor> tensors, std::span<const Number> scalars) const {
  if (variants_) {
    variants_->check(tensors, scalars);
    return;
  }
  if (sequence_) {
    KernelArguments scratch;
    sequence_->check(0, tensors, scalars, scratch);
    return;
  }
  const Binding binding(state_->signature, tensors, scalars, state_->function.backend_->info().id,
                        state_->resident_clusters);
  LaunchConfig config = state_->config;
  config.grid = grid_of(state_->signature, binding);
  if (!is_empty_grid(config.grid)) {
    check_grid(*state_->function.entry_, config);
    check_sources(state_->signature, tensors, binding);
  }
}

bool Kernel::may_accept(std::span<const Tensor> tensors, std::span<const Number> scalars) const {
  if (sequence_) {
    return sequence_->may_accept(tensors, scalars);
  }
  return Binding::fits(state_->signature, tensors, scalars, state_->resident_clusters) &&
         Binding::is_aligned(state_->signature, tensors);
}

std::vector<std::string> Kernel::variants_for(std::span<const Tensor> tensors,
                                              std::span<const Number> scalars,
                                              const Tuning* tuning) const {
  if (variants_) {
    return variants_->variants_for(tensors, scalars, tuning);
  }
  check(tensors, scalars);
  return {};
}

Kernel Kernel::only(std::string_view variant) const {
  if (!variants_) {
    throw Error(FindingKind::argument, fmt::format("{}: it has no variants", name()));
  }
  Kernel one = *this;
  one.variants_ = std::make_shared<LoadedVariants>(variants_->only(variant));
  return one;
}

TuningKey Kernel::tuning_key(std::span<const Tensor> tensors) const {
  return {name(),
          tuning_problem(tensors.first(std::min(tensors.size(), signature().tensors.size())))};
}

}  // namespace warpsmith
