#include "warpsmith/runtime/tensor.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "warpsmith/support/error.hpp"

namespace warpsmith {

std::string to_string(DeviceId id) {
  if (id.kind == DeviceKind::cpu) {
    return "cpu";
  }
  return fmt::format("{}:{}", id.kind == DeviceKind::cuda ? "cuda" : "hip", id.index);
}

Extents::Extents(std::span<const std::int64_t> values) : size_(values.size()) {
  if (size_ > max_rank) {
    throw Error(FindingKind::argument,
                fmt::format("a tensor has at most {} dimensions, not {}", max_rank, size_));
  }
  std::ranges::copy(values, values_.begin());
}

std::string to_string(const Extents& extents) {
  std::string sizes;
  for (const std::int64_t size : extents) {
    sizes += (sizes.empty() ? "" : ", ") + std::to_string(size);
  }
  return "[" + sizes + "]";
}

std::int64_t Tensor::stride(std::size_t dimension) const {
  if (strides.size() != 0) {
    return strides[dimension];
  }
  std::int64_t packed = 1;
  for (std::size_t inner = dimension + 1; inner < shape.size(); ++inner) {
    if (__builtin_mul_overflow(packed, shape[inner], &packed)) {
      throw Error(FindingKind::argument, "a tensor has more than 2^63 elements");
    }
  }
  return packed;
}

}  // namespace warpsmith
