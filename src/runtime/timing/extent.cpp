#include "runtime/timing/extent.hpp"

#include <cmath>

#include <fmt/core.h>

#include "warpsmith/support/error.hpp"

namespace warpsmith {

std::int64_t extent_of(const Tensor& tensor) {
  double elements = 1;
  for (const std::int64_t size : tensor.shape) {
    elements *= static_cast<double>(size);
  }
  constexpr double most = 0x1p52;  // A double counts exactly up to here.
  double last = 0;
  for (std::size_t d = 0; d < tensor.shape.size() && std::abs(elements) <= most; ++d) {
    if (tensor.shape[d] < 0 || tensor.stride(d) < 0) {
      throw Error(FindingKind::argument,
                  fmt::format("a tensor of shape {} has a negative size or stride",
                              to_string(tensor.shape)));
    }
    last += static_cast<double>(tensor.shape[d] - 1) * static_cast<double>(tensor.stride(d));
  }
  if (std::abs(elements) > most || last > most) {
    throw Error(FindingKind::limit, fmt::format("a tensor of shape {} is larger than any memory",
                                                to_string(tensor.shape)));
  }
  return is_empty(tensor) ? 0 : static_cast<std::int64_t>(last) + 1;
}

Tensor placed(const Tensor& shape, const Tensor& memory) {
  return {memory.data, memory.device, shape.dtype, shape.shape, shape.strides, memory.owner};
}

}  // namespace warpsmith
