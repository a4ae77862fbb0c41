// Finds the fastest of a problem's choices.
#pragma once

#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "bench/method/catalog.hpp"

namespace warpsmith::bench {

/// The default choice is always tried, regardless of these limits.
struct TuningLimits {
  std::size_t candidates = std::numeric_limits<std::size_t>::max();
  double seconds = std::numeric_limits<double>::infinity();  ///< No later candidate is started.
};

struct Trial {
  Choice choice;
  /// Why the output was wrong. Then it was not timed.
  std::optional<std::string> mismatch = {};
  double microseconds = 0;
};

struct Tuned {
  const Benchmark* kernel;
  Problem problem;
  TuningKey key;
  std::size_t choices;        ///< How many there were to try.
  std::vector<Trial> trials;  ///< In the order of the choices, so the default is first.
  /// An index into `trials`, or nullopt if every result was wrong.
  std::optional<std::size_t> winner = {};
};

/// Picks the first entry, unless the fastest beats it by more than measurement noise. Another
/// choice may round differently, which is not worth risking for no gain.
std::size_t pick_winner(const std::vector<double>& microseconds);

/// Verifies and times the most promising choices, then times the best few again with the default.
/// `announce` is called before each choice runs.
Tuned tune(const Stream& stream, const Benchmark& kernel, const Problem& problem,
           const TuningLimits& limits, const std::function<void(const Choice&)>& announce = {});

}  // namespace warpsmith::bench
