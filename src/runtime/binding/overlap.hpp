// Whether strided tensors share memory. Nothing here allocates.
#pragma once

#include <cstdint>

#include "warpsmith/runtime/tensor.hpp"

namespace warpsmith {

/// The question is as hard as a knapsack problem, so the search gives up on contrived strides.
enum class Overlap : std::uint8_t { none, certain, undecided };

/// Whether a byte belongs to an element of each.
Overlap overlap(const Tensor& a, const Tensor& b);
/// Whether two elements have one address. The tensor lies within memory, and no stride is 0.
Overlap self_overlap(const Tensor& tensor);

}  // namespace warpsmith
