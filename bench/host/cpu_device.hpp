// Times the CPU device, with every check on.
#pragma once

#include <string_view>

#include "bench/method/catalog.hpp"

namespace warpsmith::bench {

struct CpuDeviceResult {
  std::string_view kernel;
  Shape shape;
  double seconds;  ///< The time of one launch: the median of three.
  double seconds_on_one_thread;
  double shadow_ratio;  ///< A launch's memory growth divided by the size of its buffers.
};

/// Throws if the result is wrong.
CpuDeviceResult measure_on_cpu_device(const Benchmark& kernel, const Problem& problem);

}  // namespace warpsmith::bench
