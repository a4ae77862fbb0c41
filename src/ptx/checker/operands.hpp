// Holds one operand to its place in a form.
#pragma once

#include "ptx/checker/checker.hpp"

namespace warpsmith::ptx {

bool operand_fits(const Match& match, const spec::Operand& wanted, const OperandFacts& given);

/// "a u32 register or an integer".
std::string describe_wanted(const Match& match, const spec::Operand& wanted);
std::string describe_given(const Match& match, const spec::Operand& wanted,
                           const OperandFacts& given);

}  // namespace warpsmith::ptx
