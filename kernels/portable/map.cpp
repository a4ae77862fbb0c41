#include "warpsmith/kernels/map.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "common/common.hpp"
#include "warpsmith/kernels/vector_add.hpp"
#include "warpsmith/support/traced_function.hpp"
#include "warpsmith/tile/operations.hpp"

namespace warpsmith::kernels {
namespace {

constexpr tile::Shape map_part = {1, 8 * portable_threads};

// The kernel's, its inputs' and its output's.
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

// `key` tells the function from every other that the kernel of this name may have.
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
  device.load(plan_vector_add(device.info(), x.dtype, alignment_of({x, y, sum})))
      .launch(stream, {x, y, sum});
}

}  // namespace warpsmith::kernels
