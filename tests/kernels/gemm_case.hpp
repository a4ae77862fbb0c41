// A GEMM with any layout and epilogue, held to float64.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "bench/workloads/host_data.hpp"
#include "harness/harness.hpp"
#include "warpsmith/kernels/gemm.hpp"

namespace warpsmith::test {

/// Elements in memory that is otherwise NaN. Its rank is 1 to 3.
class Strided {
 public:
  /// With a seed, the elements are small multiples of 1/4, so sums of their products are exact.
  Strided(const Device& device, Type dtype, const Extents& shape, const Extents& strides,
          std::optional<unsigned> seed, int offset = 0);

  const Tensor& tensor() const { return tensor_; }
  /// Leading indices that the rank lacks are ignored.
  double at(std::int64_t batch, std::int64_t row, std::int64_t column) const;

  /// Reads the device's copy. Each element must be near what `want` gives, or NaN if that is NaN,
  /// and nothing else may have been written.
  void check(const std::function<double(std::int64_t, std::int64_t, std::int64_t)>& want) const;

 private:
  std::int64_t index_of(std::int64_t batch, std::int64_t row, std::int64_t column) const;
  void for_each_element(
      const std::function<void(std::int64_t, std::int64_t, std::int64_t)>& act) const;

  Tensor tensor_;
  int offset_;
  bench::HostArray host_;
  Buffer buffer_;
};

/// Row and column strides: runs along the last dimension or the one before, padded to `multiple`.
Extents padded_strides(const Extents& shape, kernels::Major major, std::int64_t multiple);

struct GemmCase {
  kernels::GemmProblem problem;
  std::int64_t multiple = 16;  ///< Of the outer strides.
  int offset = 0;              ///< Of each tensor's first element.
  kernels::Major c_major = kernels::Major::k;
  std::string target = {};  ///< What the CPU device plans for, if not for its own target.
  kernels::Epilogue epilogue = {};

  /// `sum(column)` is of the element's row, and `input(i, column)` is the epilogue's i-th there.
  using Lookup = std::function<double(std::int64_t column)>;
  using Input = std::function<double(std::size_t i, std::int64_t column)>;
  std::function<double(const Lookup& sum, const Input& input, std::int64_t column)> reference = {};
  int input_offset = 0;  ///< Of the first element of each of the epilogue's tensors.
  kernels::Major scales_major = kernels::Major::k;  ///< Of the block scales, if there are any.

  /// With its plan's own choice, and gives that plan.
  Plan check(const Device& device) const;
  /// With each candidate, or with every `step`-th in a run that is not full.
  void check_candidates(const Device& device, std::size_t step) const;
  /// With each of these configurations, by name. All must serve.
  void check_configs(const Device& device, const std::vector<std::string>& names) const;
};

/// The plan for the candidate with this name. The test fails if there is none.
Plan plan_named(const std::string& name, const DeviceInfo& device,
                const kernels::GemmProblem& problem, const kernels::Epilogue& epilogue = {});

}  // namespace warpsmith::test
