// Verifies one problem of one kernel, and times it beside its baseline.
#pragma once

#include <optional>
#include <string>

#include "bench/method/catalog.hpp"
#include "warpsmith/runtime/bundle.hpp"

namespace warpsmith::bench {

struct Job {
  const Benchmark* kernel;
  Problem problem;
  std::optional<Choice> choice = {};  ///< In place of the default.
  std::optional<Bundle> own = {};     ///< A user's kernel, in place of the library's.
};

/// Microseconds for one launch.
struct Timing {
  double rested = 0;     ///< After a pause: the figure to quote.
  double sustained = 0;  ///< With no pause, when the card may be at its power limit.
};

struct Result {
  const Benchmark* kernel;
  Problem problem;
  std::string variant = {};
  /// Why the output was wrong. Then nothing was timed.
  std::optional<std::string> mismatch = {};
  Timing ours = {};
  std::string_view baseline_name = kernel->baseline;
  std::optional<Timing> baseline = {};
  std::string why_no_baseline = {};  ///< Set if this machine lacks the vendor's library.
  double bytes = 0;
  double flops = 0;
};

/// Verifies, and gives the reason if the output is wrong.
std::optional<std::string> find_mismatch(Workload& workload);

Result measure(const Stream& stream, const Job& job);

}  // namespace warpsmith::bench
