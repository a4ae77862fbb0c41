#pragma once

#include "amdgcn/checker/match.hpp"
#include "warpsmith/amdgcn/mnemonic.hpp"

namespace warpsmith::amdgcn {

/// Throws if the instruction would read one of the call's numbers or typed values as a different
/// type. `instruction` is the call's text as the assembler parses it.
void require_own_formats(const Call& call, const Instruction& instruction, const Match& match,
                         Gpu gpu);

}  // namespace warpsmith::amdgcn
