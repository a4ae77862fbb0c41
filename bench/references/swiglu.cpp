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

}  // namespace

Reference reference_for_swiglu() {
  return row_reference({expected_swiglu}, {{bf16, {4096, 14336}}});
}

}  // namespace warpsmith::bench
