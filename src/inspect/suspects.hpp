// Most messages of ptxas name only a function. This finds the instruction that is likely meant.
#pragma once

#include "inspect/cures.hpp"
#include "warpsmith/ptx/views.hpp"

namespace warpsmith::inspection {

/// Returns the function's own node if it has no such instruction.
ptx::Node find_suspect(const ptx::FunctionView& function, Suspect suspect);

}  // namespace warpsmith::inspection
