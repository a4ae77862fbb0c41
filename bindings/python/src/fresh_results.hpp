// A framework allocates a result without clearing it, and it must not show what lay there before.
// `fresh` has a bit for each such tensor, the first lowest. One that is on another device is left
// alone, since the launch refuses it.
#pragma once

#include <cstdint>
#include <span>

#include "warpsmith/runtime/device.hpp"

namespace warpsmith::python {

/// Makes them like the CPU device's new buffers: they hold NaNs, and a read is a finding.
void mark_unwritten(std::span<const Tensor> tensors, std::uint64_t fresh);

void clear(const Stream& stream, std::span<const Tensor> tensors, std::uint64_t fresh);

}  // namespace warpsmith::python
