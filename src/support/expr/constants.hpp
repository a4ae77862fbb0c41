// Constant folding. A folded value has exactly the bits that the kernel would compute.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "support/expr/expr_node.hpp"

namespace warpsmith {

/// Makes a constant from its bits. Bits beyond the type's width are dropped.
Expr constant_of(Type type, std::uint64_t bits);

/// Returns the nearest constant of a float type. The 8-bit floats saturate.
Expr real_constant(Type type, double value);

/// Returns a constant's bits, zero-extended, or nothing if the node is not a constant.
std::optional<std::uint64_t> bits_of(const ExprNode& node);

/// Folds the operation to a constant, or to one of its operands as in `x * 1`. Returns nothing if
/// it cannot be folded.
std::optional<Expr> folded(const Operation& operation, Type result);

}  // namespace warpsmith
