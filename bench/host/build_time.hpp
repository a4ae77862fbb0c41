#pragma once

#include "warpsmith/runtime/preset.hpp"

namespace warpsmith::bench {

/// Microseconds to build, check and emit a kernel's large form.
double measure_build(const PresetKernel& kernel);

}  // namespace warpsmith::bench
