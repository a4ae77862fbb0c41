// y[r, i] = x[r, i] / sqrt(mean(x[r, :]^2) + epsilon) * weight[i], computed in f32.
//
// All three tensors are f32, f16 or bf16 alike. Rows may be strided, and y may be x. The row count
// and the width are anything below 2^31.
#pragma once

#include <cstdint>

#include "warpsmith/runtime/kernel.hpp"

namespace warpsmith::kernels {

struct RmsNormProblem {
  std::int64_t rows = 0;
  std::int64_t width = 0;
  Type dtype = bf16;
  /// A power of two that divides every tensor's address and row stride, in bytes. The kernel's
  /// accesses are as wide as this and the width allow, up to 16 bytes.
  int alignment = 16;
};

/// The kernel takes the tensors x, weight and y, and the scalar epsilon.
Plan plan_rms_norm(const DeviceInfo& device, const RmsNormProblem& problem);

/// Plans, loads and launches.
void rms_norm(const Stream& stream, const Tensor& x, const Tensor& weight, const Tensor& y,
              float epsilon = 1e-6F);

}  // namespace warpsmith::kernels
