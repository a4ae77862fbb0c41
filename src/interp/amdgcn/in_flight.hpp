// Memory instructions move their data at once, but count as in flight until their `s_waitcnt`.
#pragma once

#include "amdgcn/analysis/waits.hpp"
#include "interp/amdgcn/wave.hpp"

namespace warpsmith::interp::gcn {

/// Reports each register of the step that a load may still be writing.
void check_in_flight(const Execution& execution, const amdgcn::Step& step);

/// Call this before the action of a memory instruction.
void issue(const Execution& execution, const amdgcn::Step& step);

/// Returns the epoch of the last issued instruction's LDS write. Other waves see that write only
/// after the wait.
Epoch start_lds_write(const Execution& execution, Agent agent);

void wait_for(const Execution& execution, amdgcn::Counts counts);

}  // namespace warpsmith::interp::gcn
