// y[r, i] = silu(gate[r, i]) * up[r, i], where silu(g) = g / (1 + exp(-g)), computed in f32.
//
// row_problem.hpp says what the tensors may be. Each has its own row stride, so gate and up may be
// the halves of one matrix, and y may be either of them.
#pragma once

#include "warpsmith/kernels/row_problem.hpp"
#include "warpsmith/runtime/description.hpp"

namespace warpsmith::kernels {

/// The kernel takes the tensors gate, up and y.
Plan plan_swiglu(const DeviceInfo& device, const RowProblem& problem);

/// The default plan, and the others that a tuner may try.
Choices swiglu_choices(const DeviceInfo& device, const RowProblem& problem);

/// Plans, loads and launches.
void swiglu(const Stream& stream, const Tensor& gate, const Tensor& up, const Tensor& y,
            const RowOptions& options = {});

KernelDescription describe_swiglu();
/// It takes gate, up and dy, the gradient of y, and gives dgate and dup.
KernelDescription describe_swiglu_backward();

}  // namespace warpsmith::kernels
