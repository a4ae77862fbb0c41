// The row kernels behind one interface, each with its float64 reference.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "host_data.hpp"
#include "warpsmith/kernels/row_problem.hpp"
#include "warpsmith/runtime/kernel.hpp"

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

/// One row of each input, and then each vector.
using RowValues = std::vector<std::vector<double>>;

struct RowOperation {
  std::string_view name;
  int inputs;
  int vectors;
  int outputs;
  int sums;
  Plan (*plan)(const DeviceInfo&, const kernels::RowProblem&);
  void (*launch)(const Stream&, const RowOperands<Tensor>&, const Tensor& workspace);
  /// One row of each output, and then this row's term of each sum.
  std::vector<ExpectedRow> (*reference)(const RowValues&, Type dtype);
};

/// In the order of the catalog.
std::span<const RowOperation> row_operations();
const RowOperation& row_operation(std::string_view name);

/// Standard normal inputs and vectors.
RowOperands<HostArray> random_operands(const RowOperation& operation,
                                       const kernels::RowProblem& problem);

/// Throws unless the outputs and the sums match the reference, which may ask for a NaN.
void compare_with_reference(const RowOperation& operation, const kernels::RowProblem& problem,
                            const RowOperands<HostArray>& operands);

}  // namespace warpsmith::bench
