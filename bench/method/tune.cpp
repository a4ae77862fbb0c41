#include "bench/method/tune.hpp"

#include <algorithm>
#include <chrono>

#include "bench/method/measure.hpp"
#include "bench/method/timing.hpp"

namespace warpsmith::bench {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int screening_rounds = 3;
constexpr std::size_t most_challengers = 3;
constexpr double least_gain = 1.005;

// One problem's inputs, reference and buffers, which all its trials share.
class Track {
 public:
  Track(const Stream& stream, const Benchmark& kernel, const Problem& problem)
      : stream_(stream),
        workload_(kernel.workload(stream, problem)),
        sets_(buffer_sets(stream.device().info(), *workload_)) {}

  Trial screen(const Choice& choice) {
    workload_->use({stream_.device(), choice.plan});
    Trial trial = {choice, find_mismatch(*workload_)};
    if (!trial.mismatch) {
      trial.microseconds = time_rested({{stream_, sets_, &Contenders::ours}}, screening_rounds)[0];
    }
    return trial;
  }

  // The finalists are timed again, because the best of many quick timings is partly luck, and the
  // GPU's clock drifts between them.
  std::vector<double> race(const std::vector<Choice>& choices) {
    std::vector<LoadedPlan> loaded;
    std::vector<TimedGraph> graphs;
    for (const Choice& choice : choices) {
      workload_->use(loaded.emplace_back(stream_.device(), choice.plan));
      graphs.emplace_back(stream_, sets_, &Contenders::ours);
    }
    return time_rested(graphs);
  }

 private:
  Stream stream_;
  std::unique_ptr<Workload> workload_;
  std::vector<Contenders> sets_;
};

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

void run_final(Track& track, Tuned& tuned) {
  const std::vector<std::size_t> finalists = finalists_of(tuned.trials);
  if (finalists.empty()) {
    return;
  }
  std::vector<Choice> choices(finalists.size());
  std::ranges::transform(finalists, choices.begin(),
                         [&](std::size_t i) { return tuned.trials[i].choice; });
  const std::vector<double> times = track.race(choices);
  for (std::size_t i = 0; i < finalists.size(); ++i) {
    tuned.trials[finalists[i]].microseconds = times[i];
  }
  tuned.winner = finalists[pick_winner(times)];
}

}  // namespace

std::size_t pick_winner(const std::vector<double>& microseconds) {
  const auto fastest = std::ranges::min_element(microseconds);
  return *fastest * least_gain < microseconds[0] ? fastest - microseconds.begin() : 0;
}

Tuned tune(const Stream& stream, const Benchmark& kernel, const Problem& problem,
           const TuningLimits& limits, const std::function<void(const Choice&)>& announce) {
  const Clock::time_point start = Clock::now();
  const Choices choices = kernel.choices(stream.device().info(), problem);
  Track track(stream, kernel, problem);
  Tuned tuned = {&kernel, problem, choices.key, choices.list.size(), {}};
  for (const Choice& choice : choices.list) {
    if (announce) {
      announce(choice);
    }
    tuned.trials.push_back(track.screen(choice));
    const std::chrono::duration<double> spent = Clock::now() - start;
    if (tuned.trials.size() >= limits.candidates || spent.count() >= limits.seconds) {
      break;
    }
  }
  run_final(track, tuned);
  return tuned;
}

}  // namespace warpsmith::bench
