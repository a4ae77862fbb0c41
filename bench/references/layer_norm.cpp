#include <cmath>

#include "bench/references/references.hpp"
#include "bench/workloads/row_workload.hpp"

namespace warpsmith::bench {
namespace {

std::vector<ExpectedRow> expected_layer_norm(const RowValues& in, Type /*dtype*/) {
  const RealRow& x = in[0];
  const RealRow& weight = in[1];
  const RealRow& bias = in[2];
  const double mean = mean_of(x, [&](std::size_t i) { return x[i]; });
  const double variance = mean_of(x, [&](std::size_t i) { return std::pow(x[i] - mean, 2); });
  ExpectedRow y;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double unit = (x[i] - mean) / std::sqrt(variance + norm_epsilon);
    y.push_back({unit * weight[i] + bias[i],
                 (std::abs(unit) + 1) * std::abs(weight[i]) + std::abs(bias[i])});
  }
  return {y};
}

}  // namespace

Reference reference_for_layer_norm() {
  return row_reference({expected_layer_norm, {norm_epsilon}});
}

}  // namespace warpsmith::bench
