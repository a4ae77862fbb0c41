#include <cmath>

#include "bench/references/references.hpp"
#include "bench/workloads/row_workload.hpp"

namespace warpsmith::bench {
namespace {

std::vector<ExpectedRow> expected_swiglu(const RowValues& in, Type /*dtype*/) {
  ExpectedRow y;
  for (std::size_t i = 0; i < in[0].size(); ++i) {
    const double gate = in[0][i];
    y.push_back(with_error_of_power(gate / (1 + std::exp(-gate)) * in[1][i], gate));
  }
  return {y};
}

std::vector<ExpectedRow> expected_swiglu_backward(const RowValues& in, Type /*dtype*/) {
  ExpectedRow dgate;
  ExpectedRow dup;
  for (std::size_t i = 0; i < in[0].size(); ++i) {
    const double gate = in[0][i];
    const double sigmoid = 1 / (1 + std::exp(-gate));
    const double common = in[2][i] * in[1][i] * sigmoid;
    dgate.push_back({common * (1 + gate * (1 - sigmoid)),
                     with_error_of_power(common * (1 + std::abs(gate)), gate).magnitude});
    dup.push_back(with_error_of_power(in[2][i] * gate * sigmoid, gate));
  }
  return {dgate, dup};
}

}  // namespace

Reference reference_for_swiglu() {
  return row_reference({expected_swiglu}, {{bf16, {4096, 14336}}});
}

Reference reference_for_swiglu_backward() {
  return row_reference({expected_swiglu_backward}, {{bf16, {4096, 14336}}});
}

}  // namespace warpsmith::bench
