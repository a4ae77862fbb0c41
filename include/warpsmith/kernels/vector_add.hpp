// sum[i] = x[i] + y[i], on both vendors. It is a `map`, for vectors of one type of 16 to 64 bits.
#pragma once

#include "warpsmith/runtime/description.hpp"

namespace warpsmith::kernels {

/// The kernel takes the tensors x, y and sum, which may be one of the others. The alignment is a
/// power of two that divides their addresses, in bytes.
Plan plan_vector_add(const DeviceInfo& device, Type dtype = f32, int alignment = 16);

void vector_add(const Stream& stream, const Tensor& x, const Tensor& y, const Tensor& sum);

KernelDescription describe_vector_add();

}  // namespace warpsmith::kernels
