// Whether strided tensors share memory. Nothing here allocates.
#pragma once

#include <cstdint>

#include "warpsmith/runtime/tensor.hpp"

namespace warpsmith {

/// The question is as hard as a knapsack problem, so the search gives up on contrived strides.
enum class Overlap : std::uint8_t { none, certain, undecided };

/// Whether any byte belongs to both an element of `a` and an element of `b`.
Overlap overlap(const Tensor& a, const Tensor& b);
/// Whether two elements have the same address. The tensor must fit in memory, and have no zero
/// stride.
Overlap self_overlap(const Tensor& tensor);

}  // namespace warpsmith
