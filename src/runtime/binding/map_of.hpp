#pragma once

#include <cstdint>

#include <fmt/core.h>

#include "warpsmith/runtime/tensor.hpp"
#include "warpsmith/support/signature.hpp"

namespace warpsmith {

/// The box must have the tensor's rank. `caller.refuse(reason)` must throw.
template <class Caller>
TensorMapSpec map_of(const pass::Map& map, const Tensor& tensor, const Caller& caller) {
  const std::size_t rank = tensor.shape.size();
  const auto dimension_of = [&](std::size_t inner) {
    return rank - 1 - (map.is_transposed && inner < 2 ? 1 - inner : inner);
  };
  if (stride_matters(tensor, dimension_of(0)) && tensor.stride(dimension_of(0)) != 1) {
    caller.refuse(fmt::format("TMA needs dimension {} of '{}' to have stride 1", dimension_of(0),
                              map.tensor));
  }
  TensorMapSpec spec = {.base = tensor.data,
                        .dtype = size_of(tensor.dtype) == 1 ? u8 : tensor.dtype,
                        .rank = static_cast<int>(rank),
                        .swizzle = map.swizzle};
  for (std::size_t inner = 0; inner < rank; ++inner) {
    const std::size_t dimension = dimension_of(inner);
    spec.dims.at(inner) = static_cast<std::uint64_t>(tensor.shape[dimension]);
    spec.box.at(inner) = map.box[dimension];
    if (inner > 0) {
      constexpr std::uint64_t any_valid_stride = 16;
      const auto bytes =
          static_cast<std::uint64_t>(tensor.stride(dimension)) * size_of(tensor.dtype);
      spec.strides.at(inner - 1) = stride_matters(tensor, dimension) ? bytes : any_valid_stride;
    }
  }
  return spec;
}

}  // namespace warpsmith
