// Turns the arguments of a signature into the parameters of a launch.
#include "warpsmith/runtime/kernel.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include <fmt/core.h>

#include "runtime/binding.hpp"
#include "runtime/entry_point.hpp"
#include "support/bits.hpp"
#include "support/text.hpp"

namespace warpsmith {
namespace {

constexpr std::size_t max_signature_parameters = 64;

// A parameter's source, with its name already looked up.
struct Source {
  const ParameterSource* declared;
  std::size_t argument;
  std::size_t size;
};

[[noreturn]] void reject(const std::string& kernel, const std::string& reason) {
  throw Error("signature", fmt::format("the signature of '{}' is wrong: {}", kernel, reason));
}

template <class Spec>
std::size_t index_of(const std::vector<Spec>& specs, const std::string& name,
                     const std::string& kernel) {
  const auto found = std::ranges::find(specs, name, &Spec::name);
  if (found == specs.end()) {
    reject(kernel, fmt::format("it passes '{}', which it does not declare", name));
  }
  return static_cast<std::size_t>(found - specs.begin());
}

Source resolve(const ParameterSource& declared, const Signature& signature,
               const std::string& kernel) {
  if (const auto* pointer = std::get_if<pass::Pointer>(&declared)) {
    return {&declared, index_of(signature.tensors, pointer->tensor, kernel), sizeof(void*)};
  }
  if (const auto* map = std::get_if<pass::Map>(&declared)) {
    const std::size_t index = index_of(signature.tensors, map->tensor, kernel);
    const std::size_t rank = signature.tensors[index].shape.size();
    if (map->box.size() != rank || rank < (map->is_transposed ? 2 : 1) ||
        rank > TensorMapSpec::max_rank) {
      reject(kernel,
             fmt::format("the box of '{}' must have the tensor's rank, from 1 to 5", map->tensor));
    }
    return {&declared, index, sizeof(TensorMap)};
  }
  const auto* scalar = std::get_if<pass::Scalar>(&declared);
  const std::size_t index =
      scalar != nullptr ? index_of(signature.scalars, scalar->scalar, kernel) : 0;
  const Type type =
      scalar != nullptr ? signature.scalars[index].type : std::get<pass::Value>(declared).type;
  if (type == pred || type == b128 || type == f16x2 || type == bf16x2) {
    reject(kernel, fmt::format("a number cannot be passed as {}", to_string(type)));
  }
  return {&declared, index, static_cast<std::size_t>(size_of(type))};
}

// Empty if the type cannot hold the number.
std::optional<std::uint64_t> number_bits(Number number, Type type) {
  const auto* integer = std::get_if<std::int64_t>(&number.value);
  if (is_float(type)) {
    return encode_float(
        type, integer != nullptr ? static_cast<double>(*integer) : std::get<double>(number.value));
  }
  if (integer == nullptr || !fits_in(*integer, type)) {
    return std::nullopt;
  }
  return static_cast<std::uint64_t>(*integer);
}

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

std::uint32_t grid_size(const Expr& size, const Binding& binding) {
  const std::int64_t value = binding.evaluate(size);
  if (!fits_in(value, u32)) {
    binding.refuse(fmt::format("the grid cannot have size {}{}", value, binding.values_in(size)));
  }
  return static_cast<std::uint32_t>(value);
}

}  // namespace

struct Kernel::State {
  State(const Device& device, Program program)
      : name(std::move(program.entry)),
        signature(std::move(program.signature)),
        function(device.load(program.text, name + ".ptx").function(name)),
        config{{}, signature.block, signature.cluster, signature.shared_bytes, signature.dependent},
        resident_clusters(function.resident_clusters(config)) {}

  // The bits of any parameter but a tensor map.
  std::uint64_t word(const Source& source, std::span<const Tensor> tensors,
                     std::span<const Number> scalars, const Binding& binding) const {
    if (std::holds_alternative<pass::Pointer>(*source.declared)) {
      return reinterpret_cast<std::uintptr_t>(tensors[source.argument].data);
    }
    if (const auto* computed = std::get_if<pass::Value>(source.declared)) {
      const auto bits = number_bits(binding.evaluate(computed->value), computed->type);
      if (!bits) {
        binding.refuse(fmt::format("{} does not fit in {}{}", to_string(computed->value),
                                   to_string(computed->type), binding.values_in(computed->value)));
      }
      return *bits;
    }
    const ScalarSpec& spec = signature.scalars[source.argument];
    const auto bits = number_bits(scalars[source.argument], spec.type);
    if (!bits) {
      binding.refuse(
          fmt::format("'{}' must be an integer that fits in {}", spec.name, to_string(spec.type)));
    }
    return *bits;
  }

  std::string name;
  Signature signature;
  Function function;
  LaunchConfig config;
  int resident_clusters;
  std::vector<Source> sources;
};

Kernel::Kernel(const Device& device, Program program) {
  const auto state = std::make_shared<State>(device, std::move(program));
  const Signature& signature = state->signature;
  if (state->resident_clusters < 1) {
    throw Error("launch", fmt::format("not one cluster of '{}' fits on this device", state->name));
  }
  for (const TensorSpec& tensor : signature.tensors) {
    if (!tensor.strides.empty() && tensor.strides.size() != tensor.shape.size()) {
      reject(state->name,
             fmt::format("'{}' needs one stride for each dimension, or none", tensor.name));
    }
  }
  if (signature.parameters.size() > max_signature_parameters) {
    reject(state->name, fmt::format("it passes over {} parameters", max_signature_parameters));
  }
  std::vector<ParameterBytes> sizes;
  for (const ParameterSource& declared : signature.parameters) {
    state->sources.push_back(resolve(declared, signature, state->name));
    sizes.emplace_back(nullptr, state->sources.back().size);
  }
  check_parameters(*state->function.entry_, sizes);
  state_ = state;
}

const Signature& Kernel::signature() const {
  return state_->signature;
}

void Kernel::launch(const Stream& stream, std::span<const Tensor> tensors,
                    std::span<const Number> scalars) const {
  const Signature& signature = state_->signature;
  const Device& device = stream.device();
  const Binding binding(state_->name, signature, tensors, device.info().id,
                        state_->resident_clusters);
  if (scalars.size() != signature.scalars.size()) {
    binding.refuse(fmt::format("it takes {}, but got {}",
                               count_of(signature.scalars.size(), "scalar"), scalars.size()));
  }
  LaunchConfig config = state_->config;
  config.grid = {grid_size(signature.grid[0], binding), grid_size(signature.grid[1], binding),
                 grid_size(signature.grid[2], binding)};
  if (config.grid.x == 0 || config.grid.y == 0 || config.grid.z == 0) {
    return;
  }

  std::array<TensorMap, max_signature_parameters> storage;  // The largest kind of parameter.
  std::array<ParameterBytes, max_signature_parameters> parameters;
  const std::vector<Source>& sources = state_->sources;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    if (const auto* map = std::get_if<pass::Map>(sources[i].declared)) {
      storage[i] = device.encode(map_of(*map, tensors[sources[i].argument], binding));
    } else {
      const std::uint64_t bits = state_->word(sources[i], tensors, scalars, binding);
      std::memcpy(storage[i].bytes.data(), &bits, sizeof bits);
    }
    parameters[i] = {&storage[i], sources[i].size};
  }
  stream.launch(state_->function, config, std::span(parameters).first(sources.size()));
}

}  // namespace warpsmith
