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

constexpr float epsilon = 1e-5F;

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
  ExpectedRow dx;
  ExpectedRow dweight;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double unit = x[i] * scale;
    const double direct = dy[i] * weight[i];
    dx.push_back({(direct - unit * along) * scale,
                  (std::abs(direct) + std::abs(unit) * along_size) * scale});
    dweight.push_back({dy[i] * unit, std::abs(dy[i] * unit)});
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

void launch_rms_norm(const Stream& stream, const Tensors& t, const Tensor& /*workspace*/) {
  kernels::rms_norm(stream, t.inputs[0], t.vectors[0], t.outputs[0], epsilon);
}

void launch_rms_norm_residual(const Stream& stream, const Tensors& t, const Tensor& /*workspace*/) {
  kernels::rms_norm_residual(stream, t.inputs[0], t.inputs[1], t.vectors[0], t.outputs[0],
                             t.outputs[1], epsilon);
}

void launch_rms_norm_backward(const Stream& stream, const Tensors& t, const Tensor& workspace) {
  kernels::rms_norm_backward(stream, t.inputs[0], t.vectors[0], t.inputs[1], t.outputs[0],
                             t.sums[0], workspace, epsilon);
}

void launch_layer_norm(const Stream& stream, const Tensors& t, const Tensor& /*workspace*/) {
  kernels::layer_norm(stream, t.inputs[0], t.vectors[0], t.vectors[1], t.outputs[0], epsilon);
}

void launch_softmax(const Stream& stream, const Tensors& t, const Tensor& /*workspace*/) {
  kernels::softmax(stream, t.inputs[0], t.outputs[0]);
}

void launch_swiglu(const Stream& stream, const Tensors& t, const Tensor& /*workspace*/) {
  kernels::swiglu(stream, t.inputs[0], t.inputs[1], t.outputs[0]);
}

constexpr std::array<RowOperation, 6> operations = {{
    {"rms_norm", 1, 1, 1, 0, kernels::plan_rms_norm, launch_rms_norm, rms_norm},
    {"rms_norm_residual", 2, 1, 2, 0, kernels::plan_rms_norm_residual, launch_rms_norm_residual,
     rms_norm_residual},
    {"rms_norm_backward", 2, 1, 1, 1, kernels::plan_rms_norm_backward, launch_rms_norm_backward,
     rms_norm_backward},
    {"layer_norm", 1, 2, 1, 0, kernels::plan_layer_norm, launch_layer_norm, layer_norm},
    {"softmax", 1, 0, 1, 0, kernels::plan_softmax, launch_softmax, softmax},
    {"swiglu", 2, 0, 1, 0, kernels::plan_swiglu, launch_swiglu, swiglu},
}};

Values row_of(const HostArray& array, std::int64_t row, std::int64_t width) {
  Values values(width);
  for (std::int64_t i = 0; i < width; ++i) {
    values[i] = array[row * width + i];
  }
  return values;
}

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
    throw Error("argument", fmt::format("there is no row kernel named '{}'", name));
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

void compare_with_reference(const RowOperation& operation, const kernels::RowProblem& problem,
                            const RowOperands<HostArray>& operands) {
  RowValues values(operation.inputs);
  for (const HostArray& vector : operands.vectors) {
    values.push_back(row_of(vector, 0, problem.width));
  }
  std::vector<ExpectedRow> sums(operation.sums, ExpectedRow(problem.width));
  for (std::int64_t row = 0; row < problem.rows; ++row) {
    for (int i = 0; i < operation.inputs; ++i) {
      values[i] = row_of(operands.inputs.at(i), row, problem.width);
    }
    const std::vector<ExpectedRow> expected = operation.reference(values, problem.dtype);
    for (int i = 0; i < operation.outputs; ++i) {
      compare_row(operands.outputs.at(i), row, expected[i], problem.dtype);
    }
    for (int i = 0; i < operation.sums; ++i) {
      add_to(sums[i], expected[operation.outputs + i]);
    }
  }
  for (int i = 0; i < operation.sums; ++i) {
    compare_row(operands.sums.at(i), 0, sums[i], problem.dtype);
  }
}

}  // namespace warpsmith::bench
