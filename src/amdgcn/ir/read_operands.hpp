#pragma once

#include "amdgcn/ir/instruction.hpp"
#include "amdgcn/ir/symbols.hpp"

namespace warpsmith::amdgcn {

/// Throws for a register that does not exist, and for a malformed operand.
Instruction read_instruction(Node statement, const Symbols& symbols);

}  // namespace warpsmith::amdgcn
