// The kernel library by name, for the C interface and for Python.
//
//   name                tensors                                scalars
//   gemm                a, b, c, then the steps'               the steps'
//   grouped_gemm        a, b, c, offsets, then the steps'      the steps'
//   attention           q, k, v, out                           [scale]
//   rms_norm            x, weight, y                           [epsilon]
//   rms_norm_residual   x, residual, weight, sum, y            [epsilon]
//   rms_norm_backward   x, weight, dy, dx, dweight, workspace  [epsilon]
//   layer_norm          x, weight, bias, y                     [epsilon]
//   softmax             x, y
//   swiglu              gate, up, y
//
// Options follow a name, each after a '+'. Attention has `causal`. The GEMMs have
// `fast_accumulation`, and the steps of kernels/epilogue.hpp in the order in which they are to run.
// A row kernel's matrices may have any rank, as long as their rows are evenly spaced.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "warpsmith/runtime/kernel.hpp"

namespace warpsmith::capi {

void call_library(std::string_view name, const Stream& stream, std::span<const Tensor> tensors,
                  std::span<const Number> scalars);

/// It reads only the type and the shape of the first tensor.
std::size_t library_workspace_bytes(std::string_view name, const DeviceInfo& device,
                                    std::span<const Tensor> tensors);

}  // namespace warpsmith::capi
