#include <cmath>

#include "bench/references/references.hpp"
#include "bench/workloads/row_workload.hpp"

namespace warpsmith::bench {
namespace {

double inverse_rms(const RealRow& x) {
  return 1 / std::sqrt(mean_of(x, [&](std::size_t i) { return x[i] * x[i]; }) + norm_epsilon);
}

ExpectedRow normalized(const RealRow& x, const RealRow& weight) {
  const double scale = inverse_rms(x);
  ExpectedRow y;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double value = x[i] * scale * weight[i];
    y.push_back({value, std::abs(value)});
  }
  return y;
}

std::vector<ExpectedRow> expected_rms_norm(const RowValues& in, Type /*dtype*/) {
  return {normalized(in[0], in[1])};
}

std::vector<ExpectedRow> expected_rms_norm_residual(const RowValues& in, Type dtype) {
  RealRow rounded;
  ExpectedRow sum;
  for (std::size_t i = 0; i < in[0].size(); ++i) {
    rounded.push_back(decode_float(dtype, encode_float(dtype, in[0][i] + in[1][i])));
    sum.push_back({rounded.back(), 0});
  }
  return {sum, normalized(rounded, in[2])};
}

std::vector<ExpectedRow> expected_rms_norm_backward(const RowValues& in, Type /*dtype*/) {
  const RealRow& x = in[0];
  const RealRow& dy = in[1];
  const RealRow& weight = in[2];
  const double scale = inverse_rms(x);
  const auto product = [&](std::size_t i) {
    return dy[i] * weight[i] * x[i] * scale;
  };
  const double along = mean_of(x, product);
  const double along_size = mean_of(x, [&](std::size_t i) { return std::abs(product(i)); });
  ExpectedRow dx(x.size());
  ExpectedRow dweight(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double unit = x[i] * scale;
    const double direct = dy[i] * weight[i];
    dx[i] = {(direct - unit * along) * scale,
             (std::abs(direct) + std::abs(unit) * along_size) * scale};
    dweight[i] = {dy[i] * unit, std::abs(dy[i] * unit)};
  }
  return {dx, dweight};
}

}  // namespace

Reference reference_for_rms_norm() {
  Reference reference = row_reference({expected_rms_norm, {norm_epsilon}});
  reference.leads = true;
  return reference;
}

Reference reference_for_rms_norm_residual() {
  return row_reference({expected_rms_norm_residual, {norm_epsilon}});
}

Reference reference_for_rms_norm_backward() {
  return row_reference({expected_rms_norm_backward, {norm_epsilon}});
}

}  // namespace warpsmith::bench
