#pragma once

#include <cstdint>

#include "warpsmith/runtime/inspect.hpp"

namespace warpsmith::inspection {

/// For blocks of this many threads, on the kernel's target.
Occupancy occupancy_of(const KernelReport& kernel, std::uint32_t threads);

/// A multiprocessor has this many warp schedulers, or on AMD SIMDs, each with its own registers.
inline constexpr std::uint32_t schedulers = 4;

}  // namespace warpsmith::inspection
