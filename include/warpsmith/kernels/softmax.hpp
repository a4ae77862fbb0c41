// y[r, i] = exp(x[r, i]) / sum(exp(x[r, :])), computed in f32 and with no overflow.
//
// An element of -inf gives 0. As in PyTorch, a row becomes all NaN if it has a NaN or +inf, or
// nothing but -inf. row_problem.hpp says what the tensors may be, and y may be x.
#pragma once

#include "warpsmith/kernels/row_problem.hpp"
#include "warpsmith/runtime/description.hpp"

namespace warpsmith::kernels {

/// The kernel takes the tensors x and y.
Plan plan_softmax(const DeviceInfo& device, const RowProblem& problem);

/// The default plan, and the others that a tuner may try.
Choices softmax_choices(const DeviceInfo& device, const RowProblem& problem);

/// Plans, loads and launches.
void softmax(const Stream& stream, const Tensor& x, const Tensor& y,
             const RowOptions& options = {});

KernelDescription describe_softmax();
/// It takes y and its gradient dy, and gives dx = y * (dy - sum(y * dy)).
KernelDescription describe_softmax_backward();

}  // namespace warpsmith::kernels
