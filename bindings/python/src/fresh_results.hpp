// A framework allocates results without clearing them, and their old contents must not leak out.
// Bit i of `fresh` is set if tensor i is such a result. A tensor on another device is left alone,
// because the launch rejects it.
#pragma once

#include <cstdint>
#include <span>

#include "warpsmith/runtime/device.hpp"

namespace warpsmith::python {

/// Makes them like the CPU device's new buffers: they hold NaNs, and a read is a finding.
void mark_unwritten(std::span<const Tensor> tensors, std::uint64_t fresh);

void clear(const Stream& stream, std::span<const Tensor> tensors, std::uint64_t fresh);

}  // namespace warpsmith::python
