// As for PTX, a value from uninitialized LDS is tracked through registers, and reported only if it
// is used.
#pragma once

#include "interp/amdgcn/wave.hpp"

namespace warpsmith::interp::gcn {

/// Call this before a step's action. The AGPRs start at index `vgprs`.
void follow_unwritten(const Execution& execution, const amdgcn::Step& step, int vgprs);

}  // namespace warpsmith::interp::gcn
