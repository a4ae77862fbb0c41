#include "row_operations.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include <fmt/core.h>

#include "warpsmith/kernels/layer_norm.hpp"
#include "warpsmith/kernels/rms_norm.hpp"
#include "warpsmith/kernels/softmax.hpp"
#include "warpsmith/kernels/swiglu.hpp"

namespace warpsmith::bench {
namespace {

using Values = std::vector<double>;
using Tensors = RowOperands<Tensor>;
using kernels::RowOptions;

constexpr float epsilon = 1e-5F;
constexpr std::int64_t sampled_elements = 2'000'000;

template <class Term>
double mean_of(const Values& row, Term term) {
  double sum = 0;
  for (std::size_t i = 0; i < row.size(); ++i) {
    sum += term(i);
  }
  return sum / static_cast<double>(row.size());
}

double inverse_rms(const Values& x) {
  return 1 / std::sqrt(mean_of(x, [&](std::size_t i) { return x[i] * x[i]; }) + epsilon);
}

ExpectedRow normalized(const Values& x, const Values& weight) {
  const double scale = inverse_rms(x);
  ExpectedRow y;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double value = x[i] * scale * weight[i];
    y.push_back({value, std::abs(value)});
  }
  return y;
}

std::vector<ExpectedRow> rms_norm(const RowValues& in, Type /*dtype*/) {
  return {normalized(in[0], in[1])};
}

std::vector<ExpectedRow> rms_norm_residual(const RowValues& in, Type dtype) {
  Values rounded;
  ExpectedRow sum;
  for (std::size_t i = 0; i < in[0].size(); ++i) {
    rounded.push_back(decode_float(dtype, encode_float(dtype, in[0][i] + in[1][i])));
    sum.push_back({rounded.back(), 0});
  }
  return {sum, normalized(rounded, in[2])};
}

std::vector<ExpectedRow> rms_norm_backward(const RowValues& in, Type /*dtype*/) {
  const Values& x = in[0];
  const Values& dy = in[1];
  const Values& weight = in[2];
  const double scale = inverse_rms(x);
  const auto product = [&](std::size_t i) {
    return dy[i] * weight[i] * x[i] * scale;
  };
  const double along = mean_of(x, product);
  const double along_size = mean_of(x, [&](std::size_t i) { return std::abs(product(i)); });
  ExpectedRow dx(x.size());
  ExpectedRow dweight(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double unit = x[i] * scale;
    const double direct = dy[i] * weight[i];
    dx[i] = {(direct - unit * along) * scale,
             (std::abs(direct) + std::abs(unit) * along_size) * scale};
    dweight[i] = {dy[i] * unit, std::abs(dy[i] * unit)};
  }
  return {dx, dweight};
}

std::vector<ExpectedRow> layer_norm(const RowValues& in, Type /*dtype*/) {
  const Values& x = in[0];
  const Values& weight = in[1];
  const Values& bias = in[2];
  const double mean = mean_of(x, [&](std::size_t i) { return x[i]; });
  const double variance = mean_of(x, [&](std::size_t i) { return std::pow(x[i] - mean, 2); });
  ExpectedRow y;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double unit = (x[i] - mean) / std::sqrt(variance + epsilon);
    y.push_back({unit * weight[i] + bias[i],
                 (std::abs(unit) + 1) * std::abs(weight[i]) + std::abs(bias[i])});
  }
  return {y};
}

// An exponential's relative error grows with its power, until it underflows.
Expected with_error_of_power(double value, double power) {
  return {value, std::abs(value) * (1 + std::min(std::abs(power), 128.0) / 8)};
}

std::vector<ExpectedRow> softmax(const RowValues& in, Type /*dtype*/) {
  const Values& x = in[0];
  const double peak = std::accumulate(x.begin(), x.end(), -std::numeric_limits<double>::infinity(),
                                      [](double a, double b) { return std::max(a, b); });
  const double sum = std::accumulate(x.begin(), x.end(), 0.0, [&](double before, double value) {
    return before + std::exp(value - peak);
  });
  ExpectedRow y;
  for (const double value : x) {
    y.push_back(with_error_of_power(std::exp(value - peak) / sum, value - peak));
  }
  return {y};
}

std::vector<ExpectedRow> swiglu(const RowValues& in, Type /*dtype*/) {
  ExpectedRow y;
  for (std::size_t i = 0; i < in[0].size(); ++i) {
    const double gate = in[0][i];
    y.push_back(with_error_of_power(gate / (1 + std::exp(-gate)) * in[1][i], gate));
  }
  return {y};
}

void launch_rms_norm(const Stream& stream, const Tensors& t, const Tensor& /*workspace*/,
                     const RowOptions& options) {
  kernels::rms_norm(stream, t.inputs[0], t.vectors[0], t.outputs[0], epsilon, options);
}

void launch_rms_norm_residual(const Stream& stream, const Tensors& t, const Tensor& /*workspace*/,
                              const RowOptions& options) {
  kernels::rms_norm_residual(stream, t.inputs[0], t.inputs[1], t.vectors[0], t.outputs[0],
                             t.outputs[1], epsilon, options);
}

void launch_rms_norm_backward(const Stream& stream, const Tensors& t, const Tensor& workspace,
                              const RowOptions& options) {
  kernels::rms_norm_backward(stream, t.inputs[0], t.vectors[0], t.inputs[1], t.outputs[0],
                             t.sums[0], workspace, epsilon, options);
}

void launch_layer_norm(const Stream& stream, const Tensors& t, const Tensor& /*workspace*/,
                       const RowOptions& options) {
  kernels::layer_norm(stream, t.inputs[0], t.vectors[0], t.vectors[1], t.outputs[0], epsilon,
                      options);
}

void launch_softmax(const Stream& stream, const Tensors& t, const Tensor& /*workspace*/,
                    const RowOptions& options) {
  kernels::softmax(stream, t.inputs[0], t.outputs[0], options);
}

void launch_swiglu(const Stream& stream, const Tensors& t, const Tensor& /*workspace*/,
                   const RowOptions& options) {
  kernels::swiglu(stream, t.inputs[0], t.inputs[1], t.outputs[0], options);
}

constexpr std::array<RowOperation, 6> operations = {{
    {"rms_norm", 1, 1, 1, 0, kernels::plan_rms_norm, kernels::rms_norm_choices, launch_rms_norm,
     rms_norm},
    {"rms_norm_residual", 2, 1, 2, 0, kernels::plan_rms_norm_residual,
     kernels::rms_norm_residual_choices, launch_rms_norm_residual, rms_norm_residual},
    {"rms_norm_backward", 2, 1, 1, 1, kernels::plan_rms_norm_backward,
     kernels::rms_norm_backward_choices, launch_rms_norm_backward, rms_norm_backward},
    {"layer_norm", 1, 2, 1, 0, kernels::plan_layer_norm, kernels::layer_norm_choices,
     launch_layer_norm, layer_norm},
    {"softmax", 1, 0, 1, 0, kernels::plan_softmax, kernels::softmax_choices, launch_softmax,
     softmax},
    {"swiglu", 2, 0, 1, 0, kernels::plan_swiglu, kernels::swiglu_choices, launch_swiglu, swiglu},
}};

void compare_row(const HostArray& output, std::int64_t row, const ExpectedRow& expected,
                 Type dtype) {
  const double rounding = rounding_error(dtype);
  // A step between f16's subnormals, or what flushing those of f32 loses.
  const double underflow = dtype == f16 ? 6e-8 : 1e-35;
  const auto width = static_cast<std::int64_t>(expected.size());
  for (std::int64_t i = 0; i < width; ++i) {
    const auto [want, magnitude] = expected[i];
    const double got = output[row * width + i];
    const Tolerance tolerance = {rounding, 2e-6 * magnitude + underflow};
    const bool is_same = got == want || (std::isnan(got) && std::isnan(want));
    if (!is_same && !(std::isfinite(want) && tolerance.admits(got, want))) {
      report_mismatch("the float64 reference", row, i, got, want);
    }
  }
}

void add_to(ExpectedRow& sum, const ExpectedRow& term) {
  for (std::size_t i = 0; i < sum.size(); ++i) {
    sum[i].value += term[i].value;
    sum[i].magnitude += term[i].magnitude;
  }
}

}  // namespace

std::span<const RowOperation> row_operations() {
  return operations;
}

const RowOperation& row_operation(std::string_view name) {
  const auto found = std::ranges::find(operations, name, &RowOperation::name);
  if (found == operations.end()) {
    throw Error(FindingKind::argument, fmt::format("there is no row kernel named '{}'", name));
  }
  return *found;
}

RowOperands<HostArray> random_operands(const RowOperation& operation,
                                       const kernels::RowProblem& problem) {
  RowOperands<HostArray> operands;
  unsigned seed = 0;
  for (int i = 0; i < operation.inputs; ++i) {
    operands.inputs.push_back(
        HostArray::random(problem.dtype, problem.rows * problem.width, ++seed));
  }
  for (int i = 0; i < operation.vectors; ++i) {
    operands.vectors.push_back(HostArray::random(problem.dtype, problem.width, ++seed));
  }
  return operands;
}

RowReference::RowReference(const RowOperation& operation, const kernels::RowProblem& problem,
                           const RowOperands<HostArray>& operands)
    : operation_(&operation), problem_(problem), sums_(operation.sums, ExpectedRow(problem.width)) {
  for (const HostArray& vector : operands.vectors) {
    vectors_.push_back(vector.values(0, problem.width));
  }
  const std::int64_t count = ceil_div(sampled_elements, std::max<std::int64_t>(problem.width, 1));
  for (const std::int64_t row : sample_rows(problem.rows, count)) {
    sample_[row] = evaluate(operands, row);
  }
  // No sample can stand for a sum over all rows.
  for (std::int64_t row = 0; row < problem.rows && operation.sums > 0; ++row) {
    const std::vector<ExpectedRow> expected = evaluate(operands, row);
    for (int i = 0; i < operation.sums; ++i) {
      add_to(sums_[i], expected[operation.outputs + i]);
    }
  }
}

std::vector<ExpectedRow> RowReference::evaluate(const RowOperands<HostArray>& operands,
                                                std::int64_t row) const {
  RowValues values;
  for (const HostArray& input : operands.inputs) {
    values.push_back(input.values(row * problem_.width, problem_.width));
  }
  values.insert(values.end(), vectors_.begin(), vectors_.end());
  return operation_->reference(values, problem_.dtype);
}

void RowReference::compare(const RowOperands<HostArray>& operands) const {
  for (int i = 0; i < operation_->outputs; ++i) {
    const HostArray& output = operands.outputs.at(i);
    for (const auto& [row, expected] : sample_) {
      compare_row(output, row, expected[i], problem_.dtype);
    }
    for (std::int64_t index = output.find_not_finite(); index < output.size();) {
      const std::int64_t row = index / problem_.width;
      compare_row(output, row, evaluate(operands, row)[i], problem_.dtype);
      index = output.find_not_finite((row + 1) * problem_.width);
    }
  }
  for (int i = 0; i < operation_->sums; ++i) {
    compare_row(operands.sums.at(i), 0, sums_[i], problem_.dtype);
  }
}

void compare_with_reference(const RowOperation& operation, const kernels::RowProblem& problem,
                            const RowOperands<HostArray>& operands) {
  RowReference(operation, problem, operands).compare(operands);
}

}  // namespace warpsmith::bench
