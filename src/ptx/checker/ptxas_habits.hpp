// How ptxas treats operands that the manual does not allow, as the sweep has found.
#pragma once

#include "ptx/checker/checker.hpp"

namespace warpsmith::ptx {

bool is_literal(const ScalarFacts& given);

/// The registers must have one size, and integers must not meet floats. ptxas compares each element
/// only with its neighbour, so an untyped register between the two hides them from it.
bool can_share_vector(std::span<const ScalarFacts> parts, Rigor rigor);

/// Whether the vector has a register, and an element of another type.
bool is_mixed_vector(std::span<const ScalarFacts> parts);

/// ptxas rewrites some instructions into others, and checks the result as if the author had written
/// it. These tell whether that happens to this vector, and whether it refuses an address of 8 or 16
/// bits.
bool is_checked_again(const Match& match, const spec::Operand& wanted);
bool moves_address(const Match& match);

/// Whether a special register is refused as an element of this vector.
bool refuses_special_element(const Match& match, const spec::Operand& wanted);

/// ptxas 13.0 allows braces around the bf16 operands of most instructions.
bool old_ptxas_takes_braces(const Match& match, const spec::Operand& wanted);

/// Whether a vector of integer registers passes for this vector of floats.
bool takes_integers_for_floats(const Match& match, const spec::Operand& wanted);

/// Whether a `0f` literal passes for this operand, which holds a matrix's packed elements or
/// places.
bool takes_single_for_register(const Match& match, const spec::Operand& wanted);

/// Whether this passes for an address whose brackets are tolerated to be missing.
bool passes_for_address(const Match& match, const spec::Operand& wanted, const ScalarFacts& given);

/// A comparison of bf16 values is rewritten too, and its predicate must then be a register.
bool refuses_literal_predicate(const Match& match);

/// Whether an f16x2 register passes for this integer or predicate operand.
bool overlooks_packed_halves(const Match& match, const spec::Operand& wanted, bool is_scalar);

}  // namespace warpsmith::ptx
