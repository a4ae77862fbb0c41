#include "cpu_device.hpp"

#include <algorithm>
#include <array>
#include <chrono>

#include "memory_growth.hpp"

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

CpuDeviceResult measure(const LibraryKernel& kernel, const Problem& problem, double buffer_bytes) {
  const Prepare prepare = [&](const Stream& stream) {
    const std::shared_ptr<Workload> workload = kernel.workload(stream, problem);
    return [workload, launch = workload->new_buffer_set().ours] {
      launch();
    };
  };
  kernel.workload(Device::cpu().create_stream(), problem)->verify();
  return {kernel.name, problem.shape, median_seconds(prepare(Device::cpu().create_stream())),
          bytes_added_by(prepare) / buffer_bytes};
}

}  // namespace

CpuDeviceResult gemm_on_cpu_device(std::int64_t size) {
  return measure(gemm_entry(), {bf16, {size, size, size}},
                 3.0 * static_cast<double>(size * size * size_of(bf16)));
}

CpuDeviceResult vector_add_on_cpu_device(std::uint32_t size) {
  return measure(vector_add_entry(), {f32, {size}}, 3.0 * size * size_of(f32));
}

}  // namespace warpsmith::bench
