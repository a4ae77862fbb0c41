// RMSNorm whose result is the A operand of `gemm_fp8_blockwise`:
//
//   y[r, i] * scales[r, i / 128] = rms_norm(x)[r, i], up to the rounding of y to e4m3.
//
// A scale is the largest magnitude among its 128 results, divided by 448, the largest e4m3. It is
// never below the smallest normal f32, so a group of zeros gives zeros. The results are not rounded
// to the type of x first.
//
// y is e4m3, and scales is f32 of shape [rows, ceil(width / 128)] with any strides. row_problem.hpp
// says what x and weight may be. The target is sm_89 or later.
#pragma once

#include "warpsmith/kernels/rms_norm.hpp"

namespace warpsmith::kernels {

/// The kernel takes the tensors x, weight, y and scales, and the scalar epsilon.
Plan plan_rms_norm_quant(const DeviceInfo& device, const RowProblem& problem);

/// Plans, loads and launches.
void rms_norm_quant(const Stream& stream, const Tensor& x, const Tensor& weight, const Tensor& y,
                    const Tensor& scales, float epsilon = rms_norm_epsilon,
                    const RowOptions& options = {});

KernelDescription describe_rms_norm_quant();

}  // namespace warpsmith::kernels
