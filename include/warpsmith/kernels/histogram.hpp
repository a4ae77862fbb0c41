// Adds 1 to counts[v] for each v of a packed vector, on both vendors.
//
// The values are u8, u16, u32 or s32, and those outside the bins are ignored. The counts are u32,
// and there are at most 8,192 bins.
#pragma once

#include "warpsmith/runtime/description.hpp"

namespace warpsmith::kernels {

/// The kernel takes the tensors values and counts.
Plan plan_histogram(const DeviceInfo& device, Type dtype, std::int64_t bins);

void histogram(const Stream& stream, const Tensor& values, const Tensor& counts);

KernelDescription describe_histogram();

}  // namespace warpsmith::kernels
