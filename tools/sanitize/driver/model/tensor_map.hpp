#pragma once

#include <cstdint>

#include "warpsmith/support/tensor_map.hpp"

namespace warpsmith::sanitize {

/// Reads the arguments of cuTensorMapEncodeTiled. `Device::encode` validates the result.
TensorMapSpec read_tensor_map(const void* map, int type, std::uint32_t rank, void* base,
                              const std::uint64_t* dims, const std::uint64_t* strides,
                              const std::uint32_t* box, const std::uint32_t* element_strides,
                              int interleave, int swizzle, int fill);

}  // namespace warpsmith::sanitize
