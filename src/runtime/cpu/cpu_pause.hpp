// Lets a host that has signal handlers, or that forks, get a word in during a long CPU launch.
#pragma once

#include <chrono>

namespace warpsmith {

inline constexpr std::chrono::milliseconds cpu_pause_interval{20};

/// From now on, every launch on a CPU device calls `pause` at about that interval, and ends if it
/// throws. The device is unlocked meanwhile, so the host must keep the launch's memory alive, and
/// keep its launches in order. Call this before any launch.
void set_cpu_pause(void (*pause)());

}  // namespace warpsmith
