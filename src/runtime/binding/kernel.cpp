// Turns the arguments of a signature into the parameters of a launch.
#include "warpsmith/runtime/kernel.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include <fmt/core.h>

#include "runtime/backend.hpp"
#include "runtime/binding/binding.hpp"
#include "runtime/binding/number.hpp"
#include "runtime/graph_resources.hpp"
#include "runtime/modules/module_warnings.hpp"
#include "support/bits.hpp"
#include "warpsmith/runtime/bundle.hpp"

namespace warpsmith {
namespace {

TensorMapSpec map_of(const pass::Map& map, const Tensor& tensor, const Binding& binding) {
  const std::size_t rank = tensor.shape.size();
  const auto dimension_of = [&](std::size_t inner) {
    return rank - 1 - (map.is_transposed && inner < 2 ? 1 - inner : inner);
  };
  if (stride_matters(tensor, dimension_of(0)) && tensor.stride(dimension_of(0)) != 1) {
    binding.refuse(fmt::format("TMA needs dimension {} of '{}' to have stride 1", dimension_of(0),
                               map.tensor));
  }
  TensorMapSpec spec = {.base = tensor.data,
                        .dtype = size_of(tensor.dtype) == 1 ? u8 : tensor.dtype,
                        .rank = static_cast<int>(rank),
                        .swizzle = map.swizzle};
  for (std::size_t inner = 0; inner < rank; ++inner) {
    const std::size_t dimension = dimension_of(inner);
    spec.dims.at(inner) = static_cast<std::uint64_t>(tensor.shape[dimension]);
    spec.box.at(inner) = map.box[dimension];
    if (inner > 0) {
      constexpr std::uint64_t any_valid_stride = 16;
      const auto bytes =
          static_cast<std::uint64_t>(tensor.stride(dimension)) * size_of(tensor.dtype);
      spec.strides.at(inner - 1) = stride_matters(tensor, dimension) ? bytes : any_valid_stride;
    }
  }
  return spec;
}

TensorMap encoded(const pass::Map& map, const Tensor& tensor, const Binding& binding,
                  const Device& device) {
  const TensorMapSpec spec = map_of(map, tensor, binding);
  try {
    return device.encode(spec);
  } catch (const Error& error) {
    if (error.diagnostic().kind != FindingKind::tensor_map) {
      throw;
    }
    binding.refuse(
        fmt::format("TMA cannot address '{}': {}", map.tensor, error.diagnostic().message));
  }
}

std::uint64_t value_bits(const pass::Value& source, Slot slot, const Binding& binding) {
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

LaunchConfig config_of(const Signature& signature) {
  return {{}, signature.block, signature.cluster, signature.shared_bytes, signature.dependent};
}

}  // namespace

struct Kernel::State {
  State(const Device& device, Function loaded, Signature declared)
      : function(std::move(loaded)),
        signature(std::move(declared), *function.entry_),
        config(checked_block(*function.entry_, device.info(), config_of(signature.declared))),
        resident_clusters(function.resident_clusters(config)) {
    if (resident_clusters < 1) {
      throw Error(FindingKind::launch,
                  fmt::format("not one cluster of '{}' fits on this device", signature.kernel));
    }
  }

  Function function;
  CompiledSignature signature;
  LaunchConfig config;
  int resident_clusters;
};

Kernel::Kernel(const Device& device, Program program) {
  const LoadedModule module = device.load(program.text, file_name_of(program));
  state_ =
      std::make_shared<State>(device, module.function(program.entry), std::move(program.signature));
  module.warnings_->check_formats(state_->signature);
}

Kernel::Kernel(const Device& device, const Bundle& bundle, const std::string& entry) {
  const std::string& name = bundle.signed_entry(entry);
  const LoadedModule module = device.load(bundle);
  state_ = std::make_shared<State>(device, module.function(name), bundle.signatures().at(name));
  module.warnings_->check_formats(state_->signature);
}

const std::string& Kernel::name() const {
  return state_->signature.kernel;
}

const Signature& Kernel::signature() const {
  return state_->signature.declared;
}

bool Kernel::launch(const Stream& stream, std::span<const Tensor> tensors,
                    std::span<const Number> scalars) const {
  const CompiledSignature& signature = state_->signature;
  const Function& function = state_->function;
  Backend& backend = stream.backend_of(function.backend_, "kernel");
  const Binding binding(signature, tensors, scalars, backend.info().id, state_->resident_clusters);
  LaunchConfig config = state_->config;
  config.grid = grid_of(signature, binding);
  if (config.grid.x == 0 || config.grid.y == 0 || config.grid.z == 0) {
    return false;
  }
  check_grid(*function.entry_, config);

  constexpr std::size_t most = CompiledSignature::max_arguments;
  std::array<TensorMap, most> storage;  // The largest kind of parameter.
  std::array<void*, most> parameters;
  for (std::size_t i = 0; i < signature.parameters.size(); ++i) {
    const ParameterSource& source = signature.declared.parameters[i];
    const std::size_t index = signature.parameters[i].index;
    const auto store = [&](auto word) {
      std::memcpy(storage[i].bytes.data(), static_cast<const void*>(&word), sizeof word);
    };
    if (const auto* value = std::get_if<pass::Value>(&source)) {
      store(value_bits(*value, static_cast<Slot>(index), binding));
    } else if (const auto* map = std::get_if<pass::Map>(&source)) {
      storage[i] = encoded(*map, tensors[index], binding, stream.device());
    } else if (std::holds_alternative<pass::Pointer>(source)) {
      store(tensors[index].data);
    } else {
      store(binding.scalar_bits(index));
    }
    parameters[i] = &storage[i];
  }
  backend.launch(stream.native(), function.handle_, config, parameters.data(),
                 binding.footprints());
  if (GraphResources* graph = GraphResources::recording(stream.native())) {
    graph->keep_launch(function.handle_, *function.entry_, parameters.data());
  }
  return true;
}

void Kernel::check(std::initializer_list<Tensor> tensors,
                   std::initializer_list<Number> scalars) const {
  const Binding binding(state_->signature, tensors, scalars, state_->function.backend_->info().id,
                        state_->resident_clusters);
}

}  // namespace warpsmith
