// Validates one operand against the spec, and describes what was expected and what was given.
#pragma once

#include "ptx/checker/checker.hpp"

namespace warpsmith::ptx {

/// Implements the manual's "Operand Type Information", with its looser rules for ld, st and cvt.
bool register_holds(Type held, Type wanted, bool may_be_wider = false);

bool operand_fits(const Match& match, const spec::Operand& wanted, const OperandFacts& given);

/// Checks one element of a vector, or one coordinate.
bool element_fits(const Match& match, const spec::Operand& wanted, const ScalarFacts& given);

std::string describe_wanted(const Match& match, const spec::Operand& wanted);
std::string describe_given(const Match& match, const spec::Operand& wanted,
                           const OperandFacts& given);
std::string describe_scalar(const ScalarFacts& given);

}  // namespace warpsmith::ptx
