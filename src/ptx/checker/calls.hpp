#pragma once

#include "ptx/checker/checker.hpp"

namespace warpsmith::ptx {

/// Holds a call to its callee's prototype, and `ld` and `st` to the direction of a parameter.
std::optional<Violation> check_calling_convention(const InstructionFacts& facts,
                                                  const Match& match);

}  // namespace warpsmith::ptx
