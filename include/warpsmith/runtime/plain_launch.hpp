// The arguments of a kernel that has no signature, for a host whose values have no C++ types. Each
// is converted to what the kernel declares for its parameter.
//
//   stream.launch_with(saxpy, {.grid = {4}, .block = {256}},
//                      {{PlainTensor{x, true}, PlainTensor{y}, Number(2), Number(1024)}});
#pragma once

#include <cstddef>
#include <variant>
#include <vector>

#include "warpsmith/runtime/kernel.hpp"

namespace warpsmith {

/// The kernel gets its address. On the CPU device it may reach the tensor's elements and no others.
struct PlainTensor {
  Tensor tensor;
  bool is_read_only = false;  ///< The CPU device then reports a write.
};

/// The kernel gets a tensor map for TMA.
struct PlainMap {
  PlainTensor of;
  std::vector<std::uint32_t> box;  ///< In the order of the tensor's shape.
  Swizzle swizzle = Swizzle::none;
  OutOfBoundsFill fill = OutOfBoundsFill::zero;
  bool is_tf32 = false;
};

/// A `Number` must fit its parameter, except that an unsigned one also takes negative integers,
/// because compilers declare an int as .u32. An untyped parameter takes an integer as an integer,
/// and a float as f32 or f64. Bytes must be as many as the parameter has.
using PlainArgument = std::variant<PlainTensor, PlainMap, Number, std::vector<std::byte>>;

struct PlainArguments {
  std::vector<PlainArgument> parameters;
  /// Other tensors that the kernel reaches, such as through a pointer in a struct.
  std::vector<PlainTensor> indirect = {};
};

}  // namespace warpsmith
