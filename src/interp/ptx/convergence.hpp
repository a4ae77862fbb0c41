// The rules on which threads must run an instruction together.
#pragma once

#include "interp/ptx/state.hpp"

namespace warpsmith::interp {

/// Call this before each step. See `Frontend::prepare`.
void check_convergence(Execution& execution, LaneMask unguarded);

/// Like `Execution::gather_warp`, but requires all 32 lanes to be alive.
bool gather_whole_warp(Execution& execution);

/// Ends the running lanes.
void exit_threads(Execution& execution);

}  // namespace warpsmith::interp
