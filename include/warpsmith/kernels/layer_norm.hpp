// y[r, i] = (x[r, i] - mean) / sqrt(variance + epsilon) * weight[i] + bias[i], computed in f32,
// with the mean and the biased variance of row r.
//
// A mean far from zero costs no accuracy, and a constant row gives exactly the bias. A row with a
// NaN or an infinity becomes all NaN. row_problem.hpp says what the tensors may be, and y may be x.
#pragma once

#include "warpsmith/kernels/row_problem.hpp"
#include "warpsmith/runtime/description.hpp"

namespace warpsmith::kernels {

inline constexpr float layer_norm_epsilon = 1e-5F;

/// The kernel takes the tensors x, weight, bias and y, and the scalar epsilon.
Plan plan_layer_norm(const DeviceInfo& device, const RowProblem& problem);

/// The default plan, and the others that a tuner may try.
Choices layer_norm_choices(const DeviceInfo& device, const RowProblem& problem);

/// Plans, loads and launches.
void layer_norm(const Stream& stream, const Tensor& x, const Tensor& weight, const Tensor& bias,
                const Tensor& y, float epsilon = layer_norm_epsilon,
                const RowOptions& options = {});

KernelDescription describe_layer_norm();
/// It takes x, weight, bias and dy, the gradient of y, and gives dx, dweight and dbias. Only the
/// type of the bias matters. It needs a workspace, and gives the same bits on every run.
KernelDescription describe_layer_norm_backward();

}  // namespace warpsmith::kernels
