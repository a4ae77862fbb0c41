#include "bench/references/references.hpp"
#include "bench/workloads/described_workload.hpp"

namespace warpsmith::bench {
namespace {

void check_rotary(const Problem& problem, const HostArrays& read, const HostArrays& written) {
  const HostArray& x = read[0];
  const std::int64_t size = problem.shape.at(2);
  const std::int64_t pairs = size / 2;
  for (std::int64_t i = 0; i < x.size(); ++i) {
    const std::int64_t column = i % size;
    double want = x[i];
    if (column < 2 * pairs) {
      const std::int64_t angle = i / size / problem.shape[1] * pairs + column % pairs;
      const double partner = column < pairs ? -x[i + pairs] : x[i - pairs];
      want = x[i] * read[1][angle] + partner * read[2][angle];
    }
    expect_element(i, written[0][i], want, {rounding_error(problem.dtype), 4e-6});
  }
}

}  // namespace

Reference reference_for_rotary() {
  return {.new_workload = checked_by(check_rotary, copy_baseline),
          .small = {bf16, {37, 9, 80}},
          .suite = {{bf16, {32, 32, 128}}, {bf16, {4096, 32, 128}}, {f16, {16384, 8, 64}}},
          .baseline = copy_baseline};
}

}  // namespace warpsmith::bench
