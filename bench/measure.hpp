// The method of docs/performance.md.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "catalog.hpp"

namespace warpsmith::bench {

/// Microseconds for one launch.
struct Timing {
  double rested = 0;     ///< After a pause: the figure to quote.
  double sustained = 0;  ///< With no pause, when the card may be at its power limit.
};

struct Result {
  const LibraryKernel* kernel;
  Problem problem;
  std::string variant = {};
  /// Why the output was wrong. Then nothing was timed.
  std::optional<std::string> mismatch = {};
  Timing ours = {};
  std::string_view baseline_name = kernel->baseline;
  std::optional<Timing> baseline = {};
  double bytes = 0;
  double flops = 0;
};

double median(std::vector<double> values);

/// Verifies, and then times the kernel beside its baseline.
Result measure(const Stream& stream, const LibraryKernel& kernel, const Problem& problem);

/// Microseconds for one launch of the kernel, rested.
double measure_alone(const Stream& stream, Workload& workload);

/// Microseconds to build, check and emit a kernel's large form.
double measure_build(const LibraryKernel& kernel);

}  // namespace warpsmith::bench
