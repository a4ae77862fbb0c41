// A described row kernel with its float64 reference.
#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "bench/workloads/host_data.hpp"
#include "warpsmith/kernels/row_problem.hpp"
#include "warpsmith/runtime/preset.hpp"

namespace warpsmith::bench {

/// The tensors of a call or, on the host, their packed elements.
template <class T>
struct RowOperands {
  std::vector<T> inputs = {};   ///< Matrices.
  std::vector<T> vectors = {};  ///< Inputs of one row.
  std::vector<T> outputs = {};  ///< Matrices.
  std::vector<T> sums = {};     ///< Outputs of one row, which sum over all rows.
};

/// An exact result, and the size of the terms that make it up: f32's errors grow with those.
struct Expected {
  double value = 0;
  double magnitude = 0;
};

using ExpectedRow = std::vector<Expected>;

using RealRow = std::vector<double>;

/// One row of each input, and then each vector.
using RowValues = std::vector<RealRow>;

/// The epsilon with which the normalization kernels are verified.
inline constexpr float norm_epsilon = 1e-5F;

/// The mean of `term(i)` over the row's columns.
template <class Term>
double mean_of(const RealRow& row, Term term) {
  double sum = 0;
  for (std::size_t i = 0; i < row.size(); ++i) {
    sum += term(i);
  }
  return sum / static_cast<double>(row.size());
}

/// An exponential's relative error grows with its power, until it underflows.
Expected with_error_of_power(double value, double power);

/// What a row kernel computes.
struct RowFormula {
  /// One row of each output, and then this row's term of each sum.
  std::vector<ExpectedRow> (*of_row)(const RowValues&, Type dtype);
  /// The scalars that the formula assumes, or empty for the kernel's defaults.
  std::vector<Number> scalars = {};
};

struct RowOperation {
  /// `kernel` must outlive this object. Its tensors with `folds_rows` are the matrices.
  RowOperation(const PresetKernel& kernel, RowFormula formula);

  /// For packed tensors, whatever else the problem says.
  Plan plan(const DeviceInfo& device, const kernels::RowProblem& problem) const;
  /// In the order in which the kernel takes them.
  std::vector<Tensor> in_order(RowOperands<Tensor> tensors) const;

  const PresetKernel* kernel;
  std::string_view name;
  RowFormula formula;
  int inputs = 0;
  int vectors = 0;
  int outputs = 0;
  int sums = 0;
};

/// Standard normal inputs and vectors.
RowOperands<HostArray> random_operands(const RowOperation& operation,
                                       const kernels::RowProblem& problem);

/// The float64 result for every row of a small problem, or for a sample of a large one.
class RowReference {
 public:
  RowReference(const RowOperation& operation, const kernels::RowProblem& problem,
               const RowOperands<HostArray>& operands);

  /// Throws unless the outputs and sums match the reference, which may expect a NaN. A row outside
  /// the sample is also compared if it contains a NaN, as an unwritten row does.
  void compare(const RowOperands<HostArray>& operands) const;

 private:
  std::vector<ExpectedRow> evaluate(const RowOperands<HostArray>& operands, std::int64_t row) const;

  RowOperation operation_;
  kernels::RowProblem problem_;
  RowValues vectors_;
  std::map<std::int64_t, std::vector<ExpectedRow>> sample_;
  std::vector<ExpectedRow> sums_;
};

/// Makes the reference, and compares.
void compare_with_reference(const RowOperation& operation, const kernels::RowProblem& problem,
                            const RowOperands<HostArray>& operands);

}  // namespace warpsmith::bench
