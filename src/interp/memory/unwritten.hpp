// Reads of memory that nothing has written.
//
// Libraries load past the end of their data in shared memory, and then select something else. So
// what `ld` brings from there is followed through the registers, and reported only if it is used.
#pragma once

#include "interp/machine/machine.hpp"

namespace warpsmith::interp {

void report_unwritten(const Cluster& cluster, const Access& access,
                      std::vector<std::string> notes = {});

/// For a load that has come back with `is_unwritten` set.
void hold_unwritten(Execution& execution, const Access& access);

/// Call it before a step's action. `unguarded` are the lanes that have come to the step.
void follow_unwritten(Execution& execution, LaneMask unguarded);

}  // namespace warpsmith::interp
