#include "bench/host/build_time.hpp"

#include <chrono>

#include "warpsmith/runtime/timing.hpp"

namespace warpsmith::bench {

double measure_build(const PresetKernel& kernel) {
  using Clock = std::chrono::steady_clock;
  const Plan plan = kernel.plan({}, kernel.large);
  std::vector<double> times(51);
  for (double& time : times) {
    const Clock::time_point start = Clock::now();
    plan.build();
    time = std::chrono::duration<double, std::micro>(Clock::now() - start).count();
  }
  return median(times);
}

}  // namespace warpsmith::bench
