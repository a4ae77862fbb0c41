// C[M, N] = A[M, K] * B[N, K]^T in bf16, summed in f32, on sm_90a.
//
// One module serves every shape. TMA moves the data, so each row of each matrix must start on a
// 16-byte boundary: K, N and the row strides are multiples of 8. K is at least 8.
#pragma once

#include <cstdint>

#include "warpsmith/runtime/kernel.hpp"

namespace warpsmith::kernels {

struct GemmProblem {
  std::int64_t m = 0;
  std::int64_t n = 0;
  std::int64_t k = 0;
  Type dtype = bf16;
};

/// The kernel takes the tensors a, b and c. Throws, with the reason, for a problem it cannot serve.
Plan plan_gemm(const DeviceInfo& device, const GemmProblem& problem);

/// Plans, loads and launches.
void gemm(const Stream& stream, const Tensor& a, const Tensor& b, const Tensor& c);

}  // namespace warpsmith::kernels
