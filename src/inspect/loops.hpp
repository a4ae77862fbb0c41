// Finds the loops of machine code from its control flow, for either vendor.
#pragma once

#include <cstddef>
#include <vector>

#include "warpsmith/runtime/inspect.hpp"

namespace warpsmith::inspection {

/// For each instruction, the indices of those that can run next.
using Successors = std::vector<std::vector<std::size_t>>;

/// Each loop is followed by those inside it.
std::vector<MachineLoop> find_loops(const std::vector<MachineInstruction>& code,
                                    Successors successors);

}  // namespace warpsmith::inspection
