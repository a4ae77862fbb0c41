// Times and tunes a kernel that has no reference, on arguments made from its signature.
#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "runtime/timing/method.hpp"

namespace warpsmith {
namespace {

class RotatedTensors {
 public:
  RotatedTensors(const Stream& stream, RandomArguments& arguments)
      : stream_(stream),
        scalars_(arguments.scalars()),
        sets_(count_buffer_sets(stream.device().info(), arguments.bytes())) {
    std::ranges::generate(sets_, [&] { return arguments.upload(stream.device()); });
  }

  std::size_t size() const { return sets_.size(); }

  SetLauncher launcher(const LoadedPlan& plan) const {
    return [this, plan](std::size_t set) {
      plan.launch(stream_, sets_[set], scalars_);
    };
  }

 private:
  Stream stream_;
  std::vector<Number> scalars_;
  std::vector<std::vector<Tensor>> sets_;
};

// Candidates sum in different orders. In a narrow type that changes the last rounding, and in the
// type of the sum itself the errors add up.
double default_tolerance(Type dtype) {
  return (size_of(dtype) < 4 ? 4 : 2048) * rounding_error(dtype);
}

double root_mean_square(const HostArray& array) {
  double sum = 0;
  double count = 0;
  for (std::int64_t i = 0; i < array.size(); ++i) {
    if (const double value = array[i]; std::isfinite(value)) {
      sum += value * value;
      ++count;
    }
  }
  return std::sqrt(sum / std::max(count, 1.0));
}

std::int64_t find_disagreement(const HostArray& got, const HostArray& want,
                               std::optional<double> given) {
  const auto same_bytes =
      std::ranges::mismatch(got.bytes(), want.bytes()).in1 - got.bytes().begin();
  std::int64_t index = same_bytes / size_of(got.dtype());
  if (index == got.size() || !is_float(got.dtype())) {
    return index;
  }
  const double fraction = given.value_or(default_tolerance(got.dtype()));
  const Tolerance tolerance = {fraction, fraction * root_mean_square(want)};
  const auto agree = [&](double a, double b) {
    return std::isfinite(b) ? tolerance.admits(a, b) : a == b || (std::isnan(a) && std::isnan(b));
  };
  while (index < got.size() && agree(got[index], want[index])) {
    ++index;
  }
  return index;
}

void require_agreement(const Signature& signature, const std::vector<HostArray>& got,
                       const std::vector<HostArray>& want, std::optional<double> tolerance) {
  std::size_t next = 0;
  for (const TensorSpec& tensor : signature.tensors) {
    if (tensor.direction == Direction::input) {
      continue;
    }
    const std::int64_t index = find_disagreement(got[next], want[next], tolerance);
    if (index < got[next].size()) {
      throw Error(FindingKind::mismatch,
                  fmt::format("element {} of '{}' is {:.9g}, but the default gives {:.9g}", index,
                              tensor.name, got[next][index], want[next][index]));
    }
    ++next;
  }
}

struct Contender {
  std::string config;
  std::function<LoadedPlan()> load;
};

Tuned tune_against_first(const Stream& stream, const TuningKey& key, const Signature& signature,
                         const TimingProblem& problem, const std::vector<Contender>& contenders,
                         const TuningOptions& options) {
  RandomArguments arguments(signature, problem);
  const RotatedTensors sets(stream, arguments);
  std::optional<std::vector<HostArray>> wanted;
  std::vector<Candidate> candidates;
  for (const Contender& contender : contenders) {
    const auto prepare = [&] {
      const bool is_default = &contender == contenders.data();
      if (!is_default && !wanted) {
        throw Error(FindingKind::mismatch, "the default gave no result to compare it with");
      }
      const LoadedPlan plan = contender.load();
      std::vector<HostArray> outputs = arguments.outputs_of(stream, plan);
      if (is_default) {
        wanted = std::move(outputs);
      } else {
        require_agreement(signature, outputs, wanted.value(), problem.tolerance);
      }
      return sets.launcher(plan);
    };
    candidates.push_back({contender.config, prepare});
  }
  return tune(stream, key, sets.size(), candidates, options);
}

}  // namespace

KernelTiming time_kernel(const Stream& stream, const Kernel& kernel, const TimingProblem& problem,
                         const Tuning* tuning) {
  require_timeable(stream);
  RandomArguments arguments(kernel.signature(), problem);
  const LoadedVariant variant =
      load_variants(stream.device(), kernel, arguments.shapes(), arguments.scalars(), tuning).at(0);
  arguments.outputs_of(stream, variant.plan);
  const RotatedTensors sets(stream, arguments);
  return {time_launches(stream, sets.size(), {sets.launcher(variant.plan)})[0], variant.name};
}

Tuned tune(const Stream& stream, const Kernel& kernel, const TimingProblem& problem,
           const TuningOptions& options) {
  require_timeable(stream);
  const RandomArguments arguments(kernel.signature(), problem);
  std::vector<Contender> contenders;
  for (const LoadedVariant& variant :
       load_variants(stream.device(), kernel, arguments.shapes(), arguments.scalars())) {
    contenders.push_back({variant.name, [variant] { return variant.plan; }});
  }
  return tune_against_first(stream, kernel.tuning_key(arguments.shapes()), kernel.signature(),
                            problem, contenders, options);
}

Tuned tune(const Stream& stream, const Choices& choices, const TimingProblem& problem,
           const TuningOptions& options) {
  require_timeable(stream);
  if (choices.list.empty()) {
    throw Error(FindingKind::argument, "there must be at least one choice to tune");
  }
  const Device& device = stream.device();
  std::vector<Contender> contenders;
  contenders.reserve(choices.list.size());
  for (const Choice& choice : choices.list) {
    contenders.push_back({choice.config, [&] { return LoadedPlan(device, choice.plan); }});
  }
  // A `LoadedPlan` passes the workspace, which the signature of a single launch lists last.
  const Plan& first = choices.list[0].plan;
  const Program program = first.build();
  Signature signature = program.signature;
  if (first.workspace_bytes > 0 && program.scratch.empty() && !signature.tensors.empty()) {
    signature.tensors.pop_back();
  }
  return tune_against_first(stream, choices.key, signature, problem, contenders, options);
}

}  // namespace warpsmith
