// Reads the cycle counters of a kernel that was built with `DebugOptions::counts_cycles`.
//
//   const CycleCounters counters(kernel);
//   kernel.launch(stream, {a, b, c});
//   const double cycles = counters.read("epilogue").total.average();
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "warpsmith/runtime/kernel.hpp"

namespace warpsmith {

struct CycleCount {
  std::uint64_t cycles = 0;
  std::uint64_t passes = 0;  ///< How many times a warp ran through the region.

  /// The cycles that one warp spends in one pass, or 0 if there was no pass.
  double average() const;
};

struct RegionCycles {
  CycleCount total;
  /// Element `w` sums warp `w` of every block. It ends with the last warp that ran the region.
  std::vector<CycleCount> warps;
};

/// The counts belong to the loaded module, and add up over its launches.
class CycleCounters {
 public:
  /// Each throws if there is no counter to read.
  explicit CycleCounters(const LoadedModule& module);
  explicit CycleCounters(const Kernel& kernel);

  /// The names of the `timed` regions, sorted.
  std::vector<std::string> regions() const;
  /// These first wait for the device, as `Buffer::read` does.
  RegionCycles read(std::string_view region) const;
  void reset() const;

 private:
  explicit CycleCounters(const std::vector<LoadedModule>& modules);

  std::map<std::string, std::vector<Buffer>, std::less<>> counters_;
};

}  // namespace warpsmith
