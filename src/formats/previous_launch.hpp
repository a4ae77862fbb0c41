#pragma once

#include <span>

#include "warpsmith/runtime/device.hpp"

namespace warpsmith {

/// Launches a kernel that stores every byte of the buffers again. It stands in for the kernel that
/// a dependent launch case follows.
void launch_previous(const Stream& stream, std::span<const Buffer* const> buffers);

}  // namespace warpsmith
