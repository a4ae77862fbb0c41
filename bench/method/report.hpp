#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bench/host/cpu_device.hpp"
#include "bench/host/front_end.hpp"
#include "bench/host/launch_cost.hpp"
#include "bench/method/measure.hpp"
#include "bench/method/tune.hpp"

namespace warpsmith::bench {

struct BuildTime {
  const Benchmark* kernel;
  double microseconds;
};

/// A problem that this GPU cannot run.
struct Skipped {
  Job job;
  std::string reason;
};

struct Report {
  std::optional<DeviceInfo> device;  ///< Empty with no GPU.
  std::optional<std::string> cublas_version;
  std::vector<BuildTime> builds;
  std::vector<FrontEndResult> front_end;
  std::vector<CpuDeviceResult> cpu_device;
  std::optional<LaunchCost> launch;
  std::vector<Result> results;
  std::vector<Skipped> skipped;
  std::vector<Job> planned;  ///< What `bench --list` would run.
  std::vector<TunedProblem> tuned;
};

/// Returns a report that names the GPU and its libraries, and has no results yet.
Report report_for(const DeviceInfo& gpu);

/// "NVIDIA H100 (sm_90a), driver for CUDA 13.0, cuBLAS 13.1.0".
std::string describe_machine(const Report& report);
/// The results, their means, and what was left out.
std::string results_table(const Report& report);

}  // namespace warpsmith::bench
