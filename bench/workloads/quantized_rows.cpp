#include "bench/workloads/quantized_rows.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "bench/workloads/row_operations.hpp"
#include "warpsmith/kernels/rms_norm_quant.hpp"

namespace warpsmith::bench {
namespace {

constexpr std::int64_t scaled_columns = 128;

double exact_scale(std::span<const double> results) {
  constexpr double largest_e4m3 = 448;
  double scale = std::numeric_limits<float>::min();
  for (const double result : results) {
    scale = std::max(scale, std::abs(result) / largest_e4m3);
  }
  return scale;
}

}  // namespace

void check_quantized_rows(const HostArray& x, const HostArray& weight, const HostArray& y,
                          const HostArray& scales) {
  // Half a step of e4m3, among its normal and its subnormal numbers.
  const Tolerance rounding = {rounding_error(e4m3) + 1e-5, 0x1.001p-10};
  const std::int64_t width = weight.size();
  std::int64_t group = 0;
  for (std::int64_t start = 0; start < x.size(); start += width) {
    RealRow row = x.values(start, width);
    const double mean_square = mean_of(row, [&](std::size_t i) { return row[i] * row[i]; });
    for (std::int64_t i = 0; i < width; ++i) {
      row[i] *= weight[i] / std::sqrt(mean_square + kernels::rms_norm_epsilon);
    }
    for (std::int64_t first = 0; first < width; first += scaled_columns, ++group) {
      const std::int64_t count = std::min(scaled_columns, width - first);
      expect_element(group, scales[group], exact_scale(std::span(row).subspan(first, count)),
                     {1e-5, 0});
      for (std::int64_t i = first; i < first + count; ++i) {
        expect_element(start + i, y[start + i], row[i] / scales[group], rounding);
      }
    }
  }
}

}  // namespace warpsmith::bench
