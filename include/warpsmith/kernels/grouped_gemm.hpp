// C[rows of group g] = epilogue(A[rows of group g] * B[g]^T), in one launch, on sm_90a and sm_100a.
//
// A is [M, K], B is [groups, N, K], and C is [M, N] in bf16 or f16. `offsets` is s32 [groups] on
// the device: group g has the rows from offsets[g - 1], or 0, up to offsets[g]. A group may be
// empty. Each offset is clamped between the one before and M. The rows after the last group keep
// their values, unless the option `zero_unused_rows` is set. All rows are aligned to 16 bytes, and
// K is not 0.
#pragma once

#include "warpsmith/kernels/gemm.hpp"

namespace warpsmith::kernels {

/// `problem.m` counts the rows of all groups, and `problem.batches` the groups. The kernel takes
/// the tensors a, b, c and offsets, and then the epilogue's inputs.
Plan plan_grouped_gemm(const DeviceInfo& device, const GemmProblem& problem,
                       const Epilogue& epilogue = {});

/// Plans, loads and launches. It does not use tuning.
void grouped_gemm(const Stream& stream, const Tensor& a, const Tensor& b, const Tensor& c,
                  const Tensor& offsets, const GemmOptions& options = {});

/// Its options are those of the plain GEMM, and "zero_unused_rows".
KernelDescription describe_grouped_gemm();

}  // namespace warpsmith::kernels
