#include "bench/workloads/host_data.hpp"

#include <algorithm>
#include <random>

#include <fmt/core.h>

namespace warpsmith::bench {

std::vector<std::int64_t> sample_rows(std::int64_t rows, std::int64_t count) {
  std::vector<std::int64_t> sample;
  if (rows == 0) {
    return sample;
  }
  const std::int64_t bands = std::clamp<std::int64_t>(count, 1, rows);
  std::mt19937_64 engine(rows);
  sample.push_back(0);
  for (std::int64_t band = 0; band < bands; ++band) {
    std::uniform_int_distribution<std::int64_t> row_of_band(rows * band / bands,
                                                            rows * (band + 1) / bands - 1);
    sample.push_back(row_of_band(engine));
  }
  sample.push_back(rows - 1);
  sample.erase(std::ranges::unique(sample).begin(), sample.end());
  return sample;
}

void report_mismatch(std::string_view what, std::int64_t row, std::int64_t column, double got,
                     double want) {
  throw Error(FindingKind::mismatch, fmt::format("element [{}, {}] is {:.9g}, but {} has {:.9g}",
                                                 row, column, got, what, want));
}

void expect_element(std::int64_t index, double got, double want, Tolerance tolerance) {
  if (!tolerance.admits(got, want)) {
    report_mismatch("the float64 reference", 0, index, got, want);
  }
}

}  // namespace warpsmith::bench
