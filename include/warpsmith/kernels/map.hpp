// out[i] = function(x0[i], x1[i], ...), for packed vectors, on both vendors.
//
//   kernels::map(stream, {"relu", [](const auto& x) { return max(x[0], 0); }}, {x}, out);
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "warpsmith/runtime/description.hpp"

namespace warpsmith::kernels {

struct MapFunction {
  std::string name;  ///< Only a label. The cache identifies a function by what it computes.
  /// Maps one element of each input to a value of the output's type. Each plan calls it once. A
  /// captured number becomes part of the code, so each new value builds a new kernel.
  std::function<Expr(const std::vector<Expr>&)> apply;
};

struct MapProblem {
  std::vector<Type> inputs;
  Type output = f32;
  int alignment = 16;  ///< A power of two that divides every address, in bytes.
};

/// The kernel takes the inputs and then out, which may be one of them.
Plan plan_map(const DeviceInfo& device, const MapProblem& problem, const MapFunction& function);

void map(const Stream& stream, const MapFunction& function, const std::vector<Tensor>& inputs,
         const Tensor& out);

/// A call by name cannot pass a function, so its option names one: "gate" is x0 * sigmoid(x1).
KernelDescription describe_map();

}  // namespace warpsmith::kernels
