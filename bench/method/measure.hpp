// Verifies one problem of one kernel, and times it beside its baseline.
#pragma once

#include <optional>
#include <string>

#include "bench/method/catalog.hpp"

namespace warpsmith::bench {

struct Job {
  const Benchmark* kernel;
  Problem problem;
  std::optional<Choice> choice = {};  ///< In place of the default.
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
  std::string why_not_verified = {};  ///< Set if there was nothing to compare the output with.
  bool names_variant = false;         ///< Whether the table says which variant this was.
};

Result measure(const Stream& stream, const Job& job);
/// The same with this variant in place of the job's.
Result measure(const Stream& stream, const Job& job, const LoadedVariant& variant);

}  // namespace warpsmith::bench
