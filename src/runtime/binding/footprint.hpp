// Where a tensor's elements lie.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "warpsmith/runtime/tensor.hpp"

namespace warpsmith {

/// From a tensor's lowest byte to past its highest. Both are 0 if it has no elements.
struct Footprint {
  std::uintptr_t begin;
  std::uintptr_t end;
  bool is_written;
  const char* name;
};

inline bool is_empty(const Tensor& tensor) {
  return std::ranges::find(tensor.shape, 0) != tensor.shape.end();
}

/// Frameworks give a dimension of size 1, or an empty tensor, any stride at all.
inline bool stride_matters(const Tensor& tensor, std::size_t dimension) {
  return tensor.shape[dimension] > 1 && !is_empty(tensor);
}

}  // namespace warpsmith
