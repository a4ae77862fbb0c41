#pragma once

#include "runtime/findings/sink.hpp"
#include "warpsmith/runtime/cpu_device.hpp"

namespace warpsmith {

/// Passes the first warnings to the sink, and throws the first errors as a `KernelFault`. The
/// device must be unlocked, because a warning's handler may use it.
void deliver(WorkReport report, const FindingSink& sink);

}  // namespace warpsmith
