// What the host pays to put one small kernel on a stream.
#pragma once

#include "warpsmith/runtime/device.hpp"

namespace warpsmith::bench {

/// Microseconds for one row of RMSNorm.
struct LaunchCost {
  double bare;     ///< cuLaunchKernelEx, with its parameters made beforehand.
  double checked;  ///< `Kernel::launch`.
  double planned;  ///< The library's function, which also plans, and finds the loaded kernel.
};

/// The GPU's primary context is current meanwhile, as in a framework.
LaunchCost measure_launch_cost(const Device& gpu);

}  // namespace warpsmith::bench
