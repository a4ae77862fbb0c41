#include "bench/host/cpu_device.hpp"

#include <algorithm>
#include <array>
#include <chrono>

#include "bench/host/memory_growth.hpp"

namespace warpsmith::bench {
namespace {

using Prepare = std::function<Launcher(const Stream&)>;

double median_seconds(const Launcher& launch) {
  using Clock = std::chrono::steady_clock;
  std::array<double, 3> seconds = {};
  for (double& time : seconds) {
    const Clock::time_point start = Clock::now();
    launch();
    time = std::chrono::duration<double>(Clock::now() - start).count();
  }
  std::ranges::sort(seconds);
  return seconds[1];
}

// The statistics come at the end of a launch, while all of its shadow memory is still there.
double bytes_added_by(const Prepare& prepare) {
  MemoryGrowth growth;
  double bytes = 0;
  const auto note = [&](std::string_view /*text*/) {
    bytes = growth.bytes();
  };
  const Launcher launch = prepare(Device::cpu({.stats = true, .print = note}).create_stream());
  growth = MemoryGrowth();
  launch();
  return bytes;
}

}  // namespace

CpuDeviceResult measure_on_cpu_device(const Benchmark& kernel, const Problem& problem) {
  const Prepare prepare = [&](const Stream& stream) {
    const std::shared_ptr<Workload> workload = kernel.workload(stream, problem);
    return [workload, launch = workload->new_buffer_set().ours] {
      launch();
    };
  };
  std::unique_ptr<Workload> verified = kernel.workload(Device::cpu().create_stream(), problem);
  verified->verify();
  const double buffer_bytes = verified->bytes();
  verified.reset();
  return {kernel.name, problem.shape, median_seconds(prepare(Device::cpu().create_stream())),
          median_seconds(prepare(Device::cpu({.threads = 1}).create_stream())),
          bytes_added_by(prepare) / buffer_bytes};
}

}  // namespace warpsmith::bench
