// Finds the fastest of a problem's candidates.
#include <algorithm>
#include <chrono>

#include "runtime/timing/method.hpp"

namespace warpsmith {
namespace {

constexpr int screening_rounds = 3;
constexpr std::size_t most_challengers = 3;
constexpr double least_gain = 1.005;

// Among the trials with correct results, picks the first and then the fastest few of the rest.
std::vector<std::size_t> finalists_of(const std::vector<Trial>& trials) {
  std::vector<std::size_t> finalists;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    if (!trials[i].mismatch) {
      finalists.push_back(i);
    }
  }
  if (finalists.size() > 1 + most_challengers) {
    std::ranges::stable_sort(finalists.begin() + 1, finalists.end(), {},
                             [&](std::size_t i) { return trials[i].microseconds; });
    finalists.resize(1 + most_challengers);
  }
  return finalists;
}

// The finalists are timed again, because the best of many quick timings is partly luck, and the
// GPU's clock drifts between them.
void run_final(const Stream& stream, std::size_t sets, const std::vector<SetLauncher>& launchers,
               Tuned& tuned) {
  const std::vector<std::size_t> finalists = finalists_of(tuned.trials);
  if (finalists.empty()) {
    return;
  }
  std::vector<TimedGraph> graphs;
  graphs.reserve(finalists.size());
  for (const std::size_t i : finalists) {
    graphs.emplace_back(stream, sets, launchers[i]);
  }
  const std::vector<double> times = time_rested(graphs);
  for (std::size_t i = 0; i < finalists.size(); ++i) {
    tuned.trials[finalists[i]].microseconds = times[i];
  }
  tuned.winner = finalists[pick_winner(times)];
}

}  // namespace

std::optional<std::string> find_mismatch(const std::function<void()>& verify) {
  try {
    verify();
    return std::nullopt;
  } catch (const Error& error) {
    if (error.diagnostic().kind != FindingKind::mismatch) {
      throw;
    }
    return error.diagnostic().message;
  }
}

std::size_t pick_winner(const std::vector<double>& microseconds) {
  const auto fastest = std::ranges::min_element(microseconds);
  return *fastest * least_gain < microseconds[0] ? fastest - microseconds.begin() : 0;
}

void Tuned::store_in(Tuning& tuning, const DeviceInfo& device) const {
  if (winner) {
    tuning.set(device, key, trials.at(*winner).config);
  }
}

Tuned tune(const Stream& stream, const TuningKey& key, std::size_t sets,
           const std::vector<Candidate>& candidates, const TuningOptions& options) {
  using Clock = std::chrono::steady_clock;
  require_timeable(stream);
  const Clock::time_point start = Clock::now();
  Tuned tuned = {key, candidates.size()};
  std::vector<SetLauncher> launchers;
  for (const Candidate& candidate : candidates) {
    if (options.announce) {
      options.announce(candidate.config);
    }
    SetLauncher& launch = launchers.emplace_back();
    Trial trial = {candidate.config, find_mismatch([&] { launch = candidate.prepare(); })};
    if (!trial.mismatch) {
      trial.microseconds = time_rested({{stream, sets, launch}}, screening_rounds)[0];
    }
    tuned.trials.push_back(trial);
    const std::chrono::duration<double> spent = Clock::now() - start;
    if (tuned.trials.size() >= options.candidates || spent.count() >= options.seconds) {
      break;
    }
  }
  run_final(stream, sets, launchers, tuned);
  return tuned;
}

}  // namespace warpsmith
