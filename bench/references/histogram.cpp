#include "bench/references/references.hpp"
#include "bench/workloads/described_workload.hpp"

namespace warpsmith::bench {
namespace {

void check_counts(const Problem& /*problem*/, const HostArrays& read, const HostArrays& written) {
  const HostArray& values = read[0];
  std::vector<double> counts = read[1].values(0, read[1].size());
  for (std::int64_t i = 0; i < values.size(); ++i) {
    const auto bin = static_cast<std::int64_t>(values[i]);
    if (bin >= 0 && bin < std::ssize(counts)) {
      ++counts[bin];
    }
  }
  for (std::int64_t bin = 0; bin < std::ssize(counts); ++bin) {
    expect_element(bin, written[0][bin], counts[bin], {0, 0});
  }
}

}  // namespace

Reference reference_for_histogram() {
  return {.new_workload = checked_by(check_counts), .small = {u8, {9001}}};
}

}  // namespace warpsmith::bench
