// Lets a host program run its signal handlers, or fork, during a long launch on the CPU device.
#pragma once

#include <chrono>

namespace warpsmith {

inline constexpr std::chrono::milliseconds cpu_pause_interval{20};

/// Makes every launch on a CPU device call `pause` at about that interval. If it throws, the launch
/// ends. The device is unlocked during the call, so the host must keep the launch's memory alive
/// and its launches in order. Call this before any launch.
void set_cpu_pause(void (*pause)());

}  // namespace warpsmith
