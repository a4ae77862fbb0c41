#include <cmath>

#include "bench/references/references.hpp"
#include "bench/workloads/row_workload.hpp"

namespace warpsmith::bench {
namespace {

struct Standardized {
  RealRow units;
  double scale;
};

Standardized standardized(const RealRow& x) {
  const double mean = mean_of(x, [&](std::size_t i) { return x[i]; });
  const double variance = mean_of(x, [&](std::size_t i) { return std::pow(x[i] - mean, 2); });
  Standardized row = {x, 1 / std::sqrt(variance + norm_epsilon)};
  for (double& unit : row.units) {
    unit = (unit - mean) * row.scale;
  }
  return row;
}

std::vector<ExpectedRow> expected_layer_norm(const RowValues& in, Type /*dtype*/) {
  const RealRow units = standardized(in[0]).units;
  const RealRow& weight = in[1];
  const RealRow& bias = in[2];
  ExpectedRow y;
  for (std::size_t i = 0; i < units.size(); ++i) {
    y.push_back({units[i] * weight[i] + bias[i],
                 (std::abs(units[i]) + 1) * std::abs(weight[i]) + std::abs(bias[i])});
  }
  return {y};
}

std::vector<ExpectedRow> expected_layer_norm_backward(const RowValues& in, Type /*dtype*/) {
  const Standardized x = standardized(in[0]);
  const RealRow& dy = in[1];
  const auto direct = [&](std::size_t i) {
    return dy[i] * in[2][i];
  };
  const auto unit_size = [&](std::size_t i) {
    return std::abs(x.units[i]) + 1;
  };
  const double mean = mean_of(dy, direct);
  const double along = mean_of(dy, [&](std::size_t i) { return direct(i) * x.units[i]; });
  const double size =
      mean_of(dy, [&](std::size_t i) { return std::abs(direct(i)) * unit_size(i); });
  ExpectedRow dx;
  ExpectedRow dweight;
  ExpectedRow dbias;
  for (std::size_t i = 0; i < dy.size(); ++i) {
    dx.push_back({(direct(i) - mean - x.units[i] * along) * x.scale,
                  (std::abs(direct(i)) + unit_size(i) * size) * x.scale});
    dweight.push_back({dy[i] * x.units[i], std::abs(dy[i]) * unit_size(i)});
    dbias.push_back({dy[i], std::abs(dy[i])});
  }
  return {dx, dweight, dbias};
}

}  // namespace

Reference reference_for_layer_norm() {
  return row_reference({expected_layer_norm, {norm_epsilon}});
}

Reference reference_for_layer_norm_backward() {
  return row_reference({expected_layer_norm_backward, {norm_epsilon}});
}

}  // namespace warpsmith::bench
