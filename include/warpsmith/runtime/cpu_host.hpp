// Hooks for a host, such as an interpreter, that runs the CPU device on its own memory and threads.
#pragma once

#include <chrono>
#include <cstddef>
#include <span>

namespace warpsmith {

inline constexpr std::chrono::milliseconds cpu_pause_interval{20};

/// Lets a host run its signal handlers, or fork, during a long launch.
///
/// Every later launch on a CPU device calls `pause` at about that interval, and ends if it throws.
/// The device is unlocked during the call, so the host must keep the launch's memory alive and its
/// launches in order. Call this before any launch.
void set_cpu_pause(void (*pause)());

/// Makes host memory like one of the CPU device's new buffers: it holds NaNs, and a kernel that
/// reads it before writing it gets a finding.
void mark_unwritten(std::span<std::byte> bytes);

}  // namespace warpsmith
