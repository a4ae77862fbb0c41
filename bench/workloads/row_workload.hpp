// The workload of every row kernel. Its baseline is a device copy that moves as many bytes.
#pragma once

#include <algorithm>
#include <optional>

#include "bench/method/catalog.hpp"
#include "bench/workloads/row_operations.hpp"

namespace warpsmith::bench {

class RowWorkload final : public Workload {
 public:
  RowWorkload(Stream stream, const RowOperation& operation, const kernels::RowProblem& problem);

  /// The random inputs and vectors, for a test to change.
  RowOperands<HostArray>& operands();

  void verify() override;
  Contenders new_buffer_set() override;
  double bytes() const override;
  double flops() const override { return 0; }

 private:
  // One buffer for the inputs and then the vectors.
  struct DeviceInputs {
    Buffer buffer;
    RowOperands<Tensor> tensors;
  };

  DeviceInputs upload();
  void launch(const DeviceInputs& on_device) const;
  int most_matrices() const { return std::max(operation_.inputs, operation_.outputs); }
  std::size_t row_bytes() const;
  std::size_t matrix_bytes() const;

  Stream stream_;
  RowOperation operation_;
  kernels::RowProblem problem_;
  RowOperands<HostArray> host_;
  std::optional<RowReference> reference_;
};

/// Makes the workloads of a row kernel.
struct NewRowWorkload {
  std::unique_ptr<Workload> operator()(const Stream& stream, const PresetKernel& kernel,
                                       const Problem& problem) const;

  RowFormula formula;
};

/// Its suite has the usual widths, very narrow and very wide rows, and then `more_problems`.
Reference row_reference(RowFormula formula, const std::vector<Problem>& more_problems = {});

}  // namespace warpsmith::bench
