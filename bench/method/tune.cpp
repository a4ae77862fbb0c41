#include "bench/method/tune.hpp"

namespace warpsmith::bench {
namespace {

// One problem's inputs, reference and buffers, which all its trials share.
class Track {
 public:
  Track(const Stream& stream, const Benchmark& kernel, const Problem& problem)
      : workload_(kernel.new_workload(stream, kernel, problem)),
        sets_(buffer_sets(stream.device().info(), *workload_)) {}

  std::size_t count_sets() const { return sets_.size(); }

  SetLauncher verified(const LoadedPlan& plan) {
    workload_->use(plan);
    workload_->verify();
    return [this, plan](std::size_t set) {
      workload_->use(plan);
      sets_[set].ours();
    };
  }

 private:
  std::unique_ptr<Workload> workload_;
  std::vector<Contenders> sets_;
};

}  // namespace

TunedProblem tune(const Stream& stream, const Benchmark& kernel, const Problem& problem,
                  const TuningOptions& options) {
  const Choices choices = kernel.choices(stream.device().info(), problem);
  Track track(stream, kernel, problem);
  std::vector<Candidate> candidates;
  candidates.reserve(choices.list.size());
  for (const Choice& choice : choices.list) {
    candidates.push_back(
        {choice.config, [&] { return track.verified({stream.device(), choice.plan}); }});
  }
  return {tune(stream, choices.key, track.count_sets(), candidates, options), &kernel, problem};
}

TunedProblem tune(const Stream& stream, const Benchmark& kernel, const Problem& problem,
                  const TuningKey& key, const std::vector<LoadedVariant>& variants,
                  const TuningOptions& options) {
  Track track(stream, kernel, problem);
  std::vector<Candidate> candidates;
  candidates.reserve(variants.size());
  for (const LoadedVariant& variant : variants) {
    candidates.push_back({variant.name, [&] { return track.verified(variant.plan); }});
  }
  return {tune(stream, key, track.count_sets(), candidates, options), &kernel, problem};
}

}  // namespace warpsmith::bench
