// Detects reads of uninitialized memory.
//
// Libraries load past the end of their data in shared memory, and then discard the value with a
// select. Such a value is therefore tracked through registers, and reported only if it is used.
#pragma once

#include "interp/machine/machine.hpp"

namespace warpsmith::interp {

void report_unwritten(const Cluster& cluster, const Access& access,
                      std::vector<std::string> notes = {});

/// Starts to track the result of a load whose access has `is_unwritten` set.
void hold_unwritten(Execution& execution, const Access& access);

/// Call this before a step's action. `unguarded` holds the lanes at the step, before its guard
/// predicate is applied.
void follow_unwritten(Execution& execution, LaneMask unguarded);

}  // namespace warpsmith::interp
