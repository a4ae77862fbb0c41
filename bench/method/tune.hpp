// Finds the fastest of a problem's choices, and verifies each with the kernel's reference.
#pragma once

#include <vector>

#include "bench/method/catalog.hpp"

namespace warpsmith::bench {

struct TunedProblem : Tuned {
  const Benchmark* kernel;
  Problem problem;
};

TunedProblem tune(const Stream& stream, const Benchmark& kernel, const Problem& problem,
                  const TuningOptions& options);
/// The same among these variants, in place of the kernel's own choices.
TunedProblem tune(const Stream& stream, const Benchmark& kernel, const Problem& problem,
                  const TuningKey& key, const std::vector<LoadedVariant>& variants,
                  const TuningOptions& options);

}  // namespace warpsmith::bench
