#include "warpsmith/kernels/map.hpp"

#include <algorithm>
#include <numbers>

#include <fmt/core.h>

#include "common/common.hpp"
#include "warpsmith/kernels/vector_add.hpp"
#include "warpsmith/support/traced_function.hpp"
#include "warpsmith/tile/operations.hpp"

namespace warpsmith::kernels {
namespace {

constexpr tile::Shape map_part = {1, 8 * portable_threads};

// The names of the kernel, its inputs and its output.
struct Names {
  std::string kernel;
  std::vector<std::string> inputs;
  std::string output;
};

void build_map(tile::Builder& k, const Names& names, const MapProblem& problem,
               const tile::Elementwise& function) {
  const Expr n = symbol("n");
  const Expr block = assume_at_most(k.block_id(), max_size / map_part.columns);
  const auto own_part = [&](TensorSpec vector) {
    vector.shape = {n};
    vector.alignment = std::clamp(problem.alignment, size_of(vector.dtype), 16);
    return k.tensor(vector).tile(map_part, 0, block);
  };
  std::vector<tile::Tile> inputs;
  std::vector<tile::Tile> whole_inputs;
  for (std::size_t i = 0; i < problem.inputs.size(); ++i) {
    inputs.push_back(own_part({names.inputs[i], Direction::input, problem.inputs[i]}));
    whole_inputs.push_back(inputs.back().whole());
  }
  const tile::Tile out = own_part({.name = names.output,
                                   .direction = Direction::output,
                                   .dtype = problem.output,
                                   .may_be = names.inputs});
  k.grid(ceil_div(n, map_part.columns));
  k.if_(
      out.is_whole(),
      [&] { tile::map(k, tile::Scope::block, out.whole(), whole_inputs, function); },
      [&] { tile::map(k, tile::Scope::block, out, inputs, function); });
}

// `key` distinguishes this function from any other that a kernel of the same name may apply.
Plan plan(const DeviceInfo& device, const Names& names, const MapProblem& problem,
          const std::string& key, const tile::Elementwise& function) {
  require_alignment(names.kernel, problem.alignment);
  std::string variant = fmt::format("{}.{}.{}B", names.kernel, key, problem.alignment);
  std::vector<Type> types = problem.inputs;
  types.push_back(problem.output);
  for (const Type type : types) {
    if (size_of(type) == 0 || size_of(type) > 8) {
      refuse(names.kernel, fmt::format("an element cannot be {}", to_string(type)));
    }
    variant += fmt::format(".{}", to_string(type));
  }
  return portable_plan(device, names.kernel, variant, portable_threads,
                       [=](tile::Builder& k) { build_map(k, names, problem, function); });
}

Plan plan_gate(const DeviceInfo& device, const KernelCall& call) {
  if (!call.has("gate")) {
    refuse("map", "only C++ can pass it a function; from elsewhere, give it the option 'gate'");
  }
  const Type dtype = call.tensors[0].dtype;
  const auto gate = [dtype](const std::vector<Expr>& x) {
    const Expr decay = math::exp2(cast(f32, x[1]) * -std::numbers::log2e);
    return cast(dtype, cast(f32, x[0]) * math::rcp(1 + decay));
  };
  return plan_map(device, {{dtype, dtype}, dtype, alignment_of(call.tensors)}, {"gate", gate});
}

std::vector<TensorDescription> two_vectors_to_one(const char* first, const char* second,
                                                  const char* output) {
  const std::vector shape = {symbol("n")};
  return {{first, Direction::input, shape},
          {second, Direction::input, shape},
          {output, Direction::output, shape}};
}

}  // namespace

Plan plan_map(const DeviceInfo& device, const MapProblem& problem, const MapFunction& function) {
  if (function.name.empty() || !function.apply) {
    refuse("map", "the function needs a name and a body");
  }
  Names names = {"map", {}, "out"};
  for (std::size_t i = 0; i < problem.inputs.size(); ++i) {
    names.inputs.push_back(fmt::format("x{}", i));
  }
  const TracedFunction traced(function.apply, problem.inputs, problem.output);
  return plan(device, names, problem, fmt::format("{}({})", function.name, traced.key()), traced);
}

void map(const Stream& stream, const MapFunction& function, const std::vector<Tensor>& inputs,
         const Tensor& out) {
  std::vector<Tensor> tensors = inputs;
  tensors.push_back(out);
  MapProblem problem = {std::vector<Type>(inputs.size()), out.dtype, alignment_of(tensors)};
  std::ranges::transform(inputs, problem.inputs.begin(), &Tensor::dtype);
  const Device& device = stream.device();
  device.load(plan_map(device.info(), problem, function)).launch(stream, tensors);
}

Plan plan_vector_add(const DeviceInfo& device, Type dtype, int alignment) {
  if (size_of(dtype) < 2) {
    refuse("vector_add",
           fmt::format("the type must have 16 to 64 bits, but is {}", to_string(dtype)));
  }
  const auto add = [](const std::vector<Expr>& x) {
    return x[0] + x[1];
  };
  return plan(device, {"vector_add", {"x", "y"}, "sum"}, {{dtype, dtype}, dtype, alignment}, "add",
              add);
}

void vector_add(const Stream& stream, const Tensor& x, const Tensor& y, const Tensor& sum) {
  const Device& device = stream.device();
  device.load(plan_vector_add(device.info(), x.dtype, alignment_of(std::array{x, y, sum})))
      .launch(stream, {x, y, sum});
}

KernelDescription describe_map() {
  KernelPreset preset =
      vector_preset("portable: a user's function of vectors, here x * sigmoid(y)", bf16);
  preset.options = "gate";
  return {.name = "map",
          .summary = "An elementwise function of two vectors. With `gate` it is x0 * sigmoid(x1).",
          .tensors = two_vectors_to_one("x0", "x1", "out"),
          .options = {{"gate"}},
          .plan = plan_gate,
          .presets = {preset}};
}

KernelDescription describe_vector_add() {
  return {.name = "vector_add",
          .summary = "x + y, for two vectors.",
          .tensors = two_vectors_to_one("x", "y", "sum"),
          .plan =
              [](const DeviceInfo& device, const KernelCall& call) {
                return plan_vector_add(device, call.tensors[0].dtype, alignment_of(call.tensors));
              },
          .presets = {vector_preset("portable: x + y", f32)}};
}

}  // namespace warpsmith::kernels
