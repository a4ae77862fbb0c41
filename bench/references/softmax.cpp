#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "bench/references/references.hpp"
#include "bench/workloads/row_workload.hpp"

namespace warpsmith::bench {
namespace {

std::vector<ExpectedRow> expected_softmax(const RowValues& in, Type /*dtype*/) {
  const RealRow& x = in[0];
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

std::vector<ExpectedRow> expected_softmax_backward(const RowValues& in, Type /*dtype*/) {
  const RealRow& y = in[0];
  const RealRow& dy = in[1];
  Expected products;
  for (std::size_t i = 0; i < y.size(); ++i) {
    products.value += y[i] * dy[i];
    products.magnitude += std::abs(y[i] * dy[i]);
  }
  ExpectedRow dx;
  for (std::size_t i = 0; i < y.size(); ++i) {
    dx.push_back(
        {y[i] * (dy[i] - products.value), std::abs(y[i]) * (std::abs(dy[i]) + products.magnitude)});
  }
  return {dx};
}

}  // namespace

Reference reference_for_softmax() {
  return row_reference({expected_softmax}, {{bf16, {1024, 50257}}, {f32, {256, 128256}}});
}

Reference reference_for_softmax_backward() {
  return row_reference({expected_softmax_backward});
}

}  // namespace warpsmith::bench
