// Converts DLPack's descriptions to Warpsmith's. Each function throws if there is no equivalent.
#pragma once

#include <cstddef>
#include <string_view>

#include <dlpack/dlpack.h>

#include "warpsmith/runtime/tensor.hpp"

namespace warpsmith::capi {

/// Pinned host memory counts as the CPU's, and managed memory as its GPU's.
DeviceId from_dlpack(DLDevice device);

/// `position` counts from 0, and names the tensor in an error.
Tensor from_dlpack(const DLTensor& tensor, std::size_t position);

[[noreturn]] void refuse_tensor(std::size_t position, std::string_view problem);

}  // namespace warpsmith::capi
