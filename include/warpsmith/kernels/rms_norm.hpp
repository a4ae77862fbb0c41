// y[r, i] = x[r, i] / sqrt(mean(x[r, :]^2) + epsilon) * weight[i], computed in f32. Also the same
// after a residual add, and its gradients.
//
// row_problem.hpp says what the tensors may be. An output matrix may be one of the input matrices.
// Each function that takes a stream plans, loads and launches. Each that gives `Choices` lists
// the default plan and the others that a tuner may try.
#pragma once

#include "warpsmith/kernels/row_problem.hpp"
#include "warpsmith/runtime/description.hpp"

namespace warpsmith::kernels {

inline constexpr float rms_norm_epsilon = 1e-6F;

/// The kernel takes the tensors x, weight and y, and the scalar epsilon.
Plan plan_rms_norm(const DeviceInfo& device, const RowProblem& problem);
Choices rms_norm_choices(const DeviceInfo& device, const RowProblem& problem);

void rms_norm(const Stream& stream, const Tensor& x, const Tensor& weight, const Tensor& y,
              float epsilon = rms_norm_epsilon, const RowOptions& options = {});

/// sum = x + residual, rounded to the tensors' type, and y = rms_norm(sum).
/// The kernel takes the tensors x, residual, weight, sum and y, and the scalar epsilon.
Plan plan_rms_norm_residual(const DeviceInfo& device, const RowProblem& problem);
Choices rms_norm_residual_choices(const DeviceInfo& device, const RowProblem& problem);

void rms_norm_residual(const Stream& stream, const Tensor& x, const Tensor& residual,
                       const Tensor& weight, const Tensor& sum, const Tensor& y,
                       float epsilon = rms_norm_epsilon, const RowOptions& options = {});

/// The first of the backward pass's two launches: from dy, the gradient of y, it gives dx and
/// leaves partial sums of dweight in the workspace. The kernel takes the tensors x, weight, dy, dx
/// and workspace, and the scalar epsilon.
///
/// The workspace is aligned to 16 bytes, and may hold anything. Its size does not depend on the
/// problem's alignment.
Plan plan_rms_norm_backward(const DeviceInfo& device, const RowProblem& problem);

/// The second launch, planned for the same problem. The kernel takes dweight and the same
/// workspace. It adds in a fixed order, so a device gives the same bits on every run.
Plan plan_rms_norm_dweight(const DeviceInfo& device, const RowProblem& problem);

/// Plans for the first launch, which differ in `dependent_launch`. A tuned choice applies to both
/// launches.
Choices rms_norm_backward_choices(const DeviceInfo& device, const RowProblem& problem);

/// Both launches. The workspace is a u8 vector of at least the plans' `workspace_bytes`. After a
/// residual add, pass its sum as x; dx is then what y adds to the gradients of x and the residual.
void rms_norm_backward(const Stream& stream, const Tensor& x, const Tensor& weight,
                       const Tensor& dy, const Tensor& dx, const Tensor& dweight,
                       const Tensor& workspace, float epsilon = rms_norm_epsilon,
                       const RowOptions& options = {});

KernelDescription describe_rms_norm();
KernelDescription describe_rms_norm_residual();
/// It plans both launches as one sequence.
KernelDescription describe_rms_norm_backward();

}  // namespace warpsmith::kernels
