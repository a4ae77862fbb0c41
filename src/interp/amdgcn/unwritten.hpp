// As for PTX, what comes from unwritten LDS is followed through the registers, and reported only
// if it is used.
#pragma once

#include "interp/amdgcn/wave.hpp"

namespace warpsmith::interp::gcn {

/// Call it before a step's action. The AGPRs start at `vgprs`.
void follow_unwritten(const Execution& execution, const amdgcn::Step& step, int vgprs);

}  // namespace warpsmith::interp::gcn
