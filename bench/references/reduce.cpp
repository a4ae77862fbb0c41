#include <cmath>

#include "bench/references/references.hpp"
#include "bench/workloads/described_workload.hpp"

namespace warpsmith::bench {
namespace {

void check_sum(const Problem& /*problem*/, const HostArrays& read, const HostArrays& written) {
  const HostArray& x = read[0];
  double sum = 0;
  for (std::int64_t i = 0; i < x.size(); ++i) {
    sum += x[i];
  }
  expect_element(0, written[0][0], sum, {1e-6, 1e-5 * std::sqrt(static_cast<double>(x.size()))});
}

}  // namespace

Reference reference_for_reduce() {
  return {.new_workload = checked_by(check_sum), .small = {f32, {9001}}};
}

}  // namespace warpsmith::bench
