#pragma once

#include "ptx/checker/checker.hpp"

namespace warpsmith::ptx {

/// Validates a call against the callee's prototype, and checks that `ld` and `st` access a
/// parameter in the allowed direction.
std::optional<Violation> check_calling_convention(const InstructionFacts& facts,
                                                  const Match& match);

}  // namespace warpsmith::ptx
