// Where a tensor's elements lie.
#pragma once

#include <cstdint>

#include "warpsmith/runtime/tensor.hpp"
#include "warpsmith/support/signature.hpp"

namespace warpsmith {

/// From a tensor's lowest byte to past its highest. Both are 0 if it has no elements.
struct Footprint {
  std::uintptr_t begin;
  std::uintptr_t end;
  bool is_written;
  const Tensor* tensor;
  const TensorSpec* spec;
};

}  // namespace warpsmith
