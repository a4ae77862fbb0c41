#pragma once

#include "amdgcn/checker/match.hpp"
#include "warpsmith/amdgcn/mnemonic.hpp"

namespace warpsmith::amdgcn {

/// Throws if the instruction would take a number or a typed value of the call for another kind of
/// number. `instruction` is the call's text, as the assembler reads it.
void require_own_formats(const Call& call, const Instruction& instruction, const Match& match,
                         Gpu gpu);

}  // namespace warpsmith::amdgcn
