#include "bench/workloads/row_operations.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace warpsmith::bench {
namespace {

constexpr std::int64_t sampled_elements = 2'000'000;

// The list among the operands that holds this tensor.
template <class Operands>
auto& list_for(Operands& operands, const TensorDescription& tensor) {
  if (tensor.direction == Direction::input) {
    return tensor.folds_rows ? operands.inputs : operands.vectors;
  }
  return tensor.folds_rows ? operands.outputs : operands.sums;
}

void compare_row(const HostArray& output, std::int64_t row, const ExpectedRow& expected) {
  const Type dtype = output.dtype();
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

Expected with_error_of_power(double value, double power) {
  return {value, std::abs(value) * (1 + std::min(std::abs(power), 128.0) / 8)};
}

RowOperation::RowOperation(const PresetKernel& kernel, RowFormula formula)
    : kernel(&kernel), name(kernel.name), formula(std::move(formula)) {
  RowOperands<int> counted;
  for (const TensorDescription* tensor : kernel.description->tensors_with(kernel.options)) {
    list_for(counted, *tensor).emplace_back();
  }
  inputs = static_cast<int>(counted.inputs.size());
  vectors = static_cast<int>(counted.vectors.size());
  outputs = static_cast<int>(counted.outputs.size());
  sums = static_cast<int>(counted.sums.size());
  if (this->formula.scalars.empty()) {
    this->formula.scalars = kernel.scalars(kernel.large);
  }
}

Plan RowOperation::plan(const DeviceInfo& device, const kernels::RowProblem& problem) const {
  return kernel->plan(device, {problem.dtype, {problem.rows, problem.width}});
}

std::vector<Tensor> RowOperation::in_order(RowOperands<Tensor> tensors) const {
  std::vector<Tensor> ordered;
  for (const TensorDescription* tensor : kernel->description->tensors_with(kernel->options)) {
    std::vector<Tensor>& list = list_for(tensors, *tensor);
    ordered.push_back(list.at(0));
    list.erase(list.begin());
  }
  return ordered;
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
    : operation_(operation), problem_(problem), sums_(operation.sums, ExpectedRow(problem.width)) {
  for (const HostArray& vector : operands.vectors) {
    vectors_.push_back(vector.values(0, problem.width));
  }
  const std::int64_t count = ceil_div(sampled_elements, std::max<std::int64_t>(problem.width, 1));
  for (const std::int64_t row : sample_rows(problem.rows, count)) {
    sample_[row] = evaluate(operands, row);
  }
  // A sum over all rows cannot be checked from a sample.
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
  return operation_.formula.of_row(values, problem_.dtype);
}

void RowReference::compare(const RowOperands<HostArray>& operands) const {
  for (int i = 0; i < operation_.outputs; ++i) {
    const HostArray& output = operands.outputs.at(i);
    for (const auto& [row, expected] : sample_) {
      compare_row(output, row, expected[i]);
    }
    for (std::int64_t index = output.find_not_finite(); index < output.size();) {
      const std::int64_t row = index / problem_.width;
      compare_row(output, row, evaluate(operands, row)[i]);
      index = output.find_not_finite((row + 1) * problem_.width);
    }
  }
  for (int i = 0; i < operation_.sums; ++i) {
    if ((i == 0 ? problem_.weight : problem_.bias).is_present) {
      compare_row(operands.sums.at(i), 0, sums_[i]);
    }
  }
}

void compare_with_reference(const RowOperation& operation, const kernels::RowProblem& problem,
                            const RowOperands<HostArray>& operands) {
  RowReference(operation, problem, operands).compare(operands);
}

}  // namespace warpsmith::bench
