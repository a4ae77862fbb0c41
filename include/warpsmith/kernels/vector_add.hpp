// sum[i] = x[i] + y[i], for vectors of f32.
#pragma once

#include "warpsmith/runtime/kernel.hpp"

namespace warpsmith::kernels {

/// The kernel takes the tensors x, y and sum, which may be one of the others.
Plan plan_vector_add(const DeviceInfo& device, Type dtype = f32);

void vector_add(const Stream& stream, const Tensor& x, const Tensor& y, const Tensor& sum);

}  // namespace warpsmith::kernels
