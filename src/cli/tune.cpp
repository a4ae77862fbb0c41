#include "bench/tune.hpp"

#include <cstdio>
#include <filesystem>

#include <fmt/core.h>

#include "cli/common.hpp"
#include "warpsmith/kernels/gemm_tuning.hpp"

namespace warpsmith::cli {
namespace {

using kernels::GemmTuning;

std::vector<bench::Problem> problems_of(const TuneOptions& options,
                                        const bench::LibraryKernel& kernel) {
  std::vector<bench::Problem> problems;
  for (const bench::Problem& problem :
       options.shapes.empty() ? kernel.suite : std::vector<bench::Problem>()) {
    problems.push_back(apply(options.problem, kernel, problem));
  }
  for (const std::string& shape : options.shapes) {
    problems.push_back(apply({options.problem.dtype, shape}, kernel, kernel.large));
  }
  return problems;
}

}  // namespace

int tune(const TuneOptions& options) {
  const bench::LibraryKernel& kernel = find_kernel(options.kernel);
  if (kernel.gemm_task == nullptr) {
    fail_usage(
        fmt::format("'{}' has nothing to tune: its variant follows from its sizes", kernel.name));
  }
  const std::vector<bench::Problem> problems = problems_of(options, kernel);
  GemmTuning tuning =
      std::filesystem::exists(options.path) ? GemmTuning::read(options.path) : GemmTuning();
  const Stream stream = Device::cuda().create_stream();
  for (const bench::Problem& problem : problems) {
    fmt::print("{} {} {}\n", kernel.name, to_string(problem.dtype),
               bench::to_string(problem.shape));
    std::fflush(stdout);
    const std::vector<bench::Trial> trials =
        bench::try_candidates(stream, kernel, problem, options.most_candidates);
    for (const bench::Trial& trial : trials) {
      fmt::print("  {:>10.1f} us  {}\n", trial.microseconds, to_string(trial.config));
    }
    const bench::GemmTask task = kernel.gemm_task(problem);
    tuning.set(stream.device().info(), task.problem, task.epilogue, trials[0].config);
    tuning.write(options.path);  // After each, so that an interrupted run loses little.
  }
  fmt::print("The fastest of each is in {}.\n", options.path);
  return exit_good;
}

}  // namespace warpsmith::cli
