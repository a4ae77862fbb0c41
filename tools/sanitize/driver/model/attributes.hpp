// What cuDeviceGetAttribute says of the CPU device.
#pragma once

#include "warpsmith/support/target.hpp"

namespace warpsmith::sanitize {

/// What a block may use, unless its kernel opts in to more.
inline constexpr int default_shared_bytes = 48 * 1024;
inline constexpr int pitch_alignment = 512;

/// The limits are those of `target`. A feature that the CPU device lacks, such as textures, has 0
/// for all its attributes. Refuses a number that CUDA 13.0 does not have.
int device_attribute(int number, Target target, int multiprocessors);

}  // namespace warpsmith::sanitize
