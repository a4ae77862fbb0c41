#pragma once

#include <vector>

#include "bench/workloads/gemm_inputs.hpp"

namespace warpsmith::bench {

/// The float64 result of a GEMM. A small GEMM is computed in full. A large one is sampled at evenly
/// spaced columns in one row of every 64, so that the sample spans all of C.
class GemmReference {
 public:
  /// `inputs` must outlive it.
  explicit GemmReference(const GemmInputs& inputs);

  /// Throws unless `c` matches the sample, and every other element is written.
  void compare(const HostArray& c) const;

  /// How far two right results may lie apart, whatever the order and the width of their sums.
  Tolerance between_libraries() const;

 private:
  struct Element {
    std::int64_t index;
    double value;
    double absolute_tolerance;
  };

  Element evaluate(std::int64_t row, std::int64_t column, std::span<const double> a_row) const;
  void compare(const HostArray& c, const Element& want) const;
  double error_of_a_sum() const;

  const GemmInputs* inputs_;
  double rounding_;
  std::vector<Element> sample_;
};

}  // namespace warpsmith::bench
