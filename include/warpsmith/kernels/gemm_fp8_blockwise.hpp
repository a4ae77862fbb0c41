// C = epilogue(A * B^T) for 8-bit A and B with a scale for each block, summed in f32, on sm_90a.
//
// A is [..., K] and B is [N, K], both e4m3 or both e5m2, with contiguous rows that are aligned to
// 16 bytes. K is not 0. The scales are f32 with any strides, and the real values are
//
//   a[m, k] * a_scales[m, k / 128]           a_scales is [..., ceil(K / 128)]
//   b[n, k] * b_scales[n / 128, k / 128]     b_scales is [ceil(N / 128), ceil(K / 128)]
//
// C is [..., N] in bf16, f16 or f32. For a batch of products, all five tensors have rank 3.
#pragma once

#include "warpsmith/kernels/gemm.hpp"

namespace warpsmith::kernels {

/// `plan_gemm` for the problem with `has_block_scales` set. The kernel takes the tensors a, b, c,
/// a_scales and b_scales, and then the epilogue's inputs.
Plan plan_gemm_fp8_blockwise(const DeviceInfo& device, GemmProblem problem,
                             const Epilogue& epilogue = {},
                             const std::optional<GemmConfig>& config = {});

/// Plans, loads and launches. Leading dimensions fold as in `gemm`.
void gemm_fp8_blockwise(const Stream& stream, const Tensor& a, const Tensor& b, const Tensor& c,
                        const Tensor& a_scales, const Tensor& b_scales,
                        const GemmOptions& options = {});

/// Its options are the steps of `epilogues`, in order.
KernelDescription describe_gemm_fp8_blockwise();

}  // namespace warpsmith::kernels
