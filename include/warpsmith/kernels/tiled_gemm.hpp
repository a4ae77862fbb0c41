// C[M, N] = A[M, K] * B[N, K]^T in a few tile operations, on both vendors: a model to start from.
// `gemm` is the fast one.
//
// The matrices are packed, and all bf16 or all f16. The sums are f32. M is below 2^22.
#pragma once

#include "warpsmith/runtime/description.hpp"

namespace warpsmith::kernels {

/// The kernel takes the tensors a, b and c. The alignment is a power of two that divides the
/// addresses and the row lengths of A and B, in bytes.
Plan plan_tiled_gemm(const DeviceInfo& device, Type dtype = bf16, int alignment = 16);

void tiled_gemm(const Stream& stream, const Tensor& a, const Tensor& b, const Tensor& c);

KernelDescription describe_tiled_gemm();

}  // namespace warpsmith::kernels
