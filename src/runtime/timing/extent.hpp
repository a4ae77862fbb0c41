#pragma once

#include <cstdint>

#include "warpsmith/runtime/tensor.hpp"

namespace warpsmith {

/// The number of elements from a tensor's first to its last, with any gaps between them. Throws if
/// a size or a stride is negative, or if no memory could hold them.
std::int64_t extent_of(const Tensor& tensor);

/// A tensor with the type, shape and strides of `shape`, at the address of `memory`.
Tensor placed(const Tensor& shape, const Tensor& memory);

}  // namespace warpsmith
