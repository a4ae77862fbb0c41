#pragma once

#include <chrono>

namespace warpsmith {

/// Instructions that a builder adds to a PTX kernel, for debugging on a GPU. An option that is off
/// adds nothing.
struct DebugOptions {
  /// If not 0, each `ptx::mbarrier_wait` gives up after this long and ends the kernel. The next
  /// call that waits for the GPU then throws a `KernelFault` that names the barrier.
  std::chrono::milliseconds wait_limit = {};
  /// Whether each `timed` region counts its clock cycles, for `CycleCounters` to read.
  bool counts_cycles = false;

  /// Reads WARPSMITH_WAIT_LIMIT_MS and WARPSMITH_COUNT_CYCLES.
  static DebugOptions from_environment();
};

}  // namespace warpsmith
