#include "tune.hpp"

#include <algorithm>

#include "measure.hpp"

namespace warpsmith::bench {

std::vector<Trial> try_candidates(const Stream& stream, const LibraryKernel& kernel,
                                  Problem problem, std::size_t most) {
  const DeviceInfo& device = stream.device().info();
  const GemmTask task = kernel.gemm_task(problem);
  std::vector<kernels::GemmConfig> configs =
      kernels::gemm_candidates(device, task.problem, task.epilogue);
  if (configs.empty()) {
    throw Error("argument", "this problem has one kernel, and nothing to tune: " +
                                kernel.plan(device, problem).note);
  }
  configs.resize(std::min(configs.size(), most));
  std::vector<Trial> trials;
  for (const kernels::GemmConfig& config : configs) {
    problem.config = config;
    const std::unique_ptr<Workload> workload = kernel.workload(stream, problem);
    workload->verify();
    trials.push_back({config, measure_alone(stream, *workload)});
  }
  std::ranges::stable_sort(trials, {}, &Trial::microseconds);
  return trials;
}

}  // namespace warpsmith::bench
