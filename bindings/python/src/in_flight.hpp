// Keeps tensors alive until their kernel has ended. `__dlpack__(stream)` makes our stream wait for
// the producer's, but not the reverse, so the producer would reuse a freed tensor's memory at once.
#pragma once

#include <vector>

#include <nanobind/nanobind.h>

#include "launch.hpp"

namespace warpsmith::python {

/// Holds `tensors` until a later call finds that the stream has finished its current work. During
/// graph capture it holds only `workspace`, permanently, because the graph needs it and the caller
/// never sees it.
void hold_until_done(LaunchPlace place, nanobind::object tensors, nanobind::object workspace);

/// For each stream of the device, the end of the last launch whose tensors are held.
std::vector<Event> ends_of_held_launches(DeviceId device);

void release_held_tensors();

}  // namespace warpsmith::python
