// The kernel library by name, for the C interface and for Python. docs/embedding.md has the names.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "warpsmith/runtime/kernel.hpp"

namespace warpsmith::capi {

void call_library(std::string_view name, const Stream& stream, std::span<const Tensor> tensors,
                  std::span<const Number> scalars);

/// It reads only the type and the shape of the first tensor.
std::size_t library_workspace_bytes(std::string_view name, const DeviceInfo& device,
                                    std::span<const Tensor> tensors);

}  // namespace warpsmith::capi
