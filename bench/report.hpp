#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cpu_device.hpp"
#include "front_end.hpp"
#include "launch_cost.hpp"
#include "measure.hpp"

namespace warpsmith::bench {

struct BuildTime {
  const LibraryKernel* kernel;
  double microseconds;
};

struct Report {
  std::optional<std::string> device;  ///< Empty with no GPU.
  std::vector<BuildTime> builds;
  std::vector<FrontEndResult> front_end;
  std::vector<CpuDeviceResult> cpu_device;
  std::optional<LaunchCost> launch;
  std::vector<Result> results;
};

std::string results_table(const std::vector<Result>& results);
/// A bar for each result that has a baseline: its speed as a multiple of that.
std::string to_svg(const Report& report);
std::string to_json(const Report& report);

}  // namespace warpsmith::bench
