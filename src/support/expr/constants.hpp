// Values that are known when a kernel is built. They fold to what the kernel would compute.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "support/expr/expr_node.hpp"

namespace warpsmith {

/// From its bits, of which those beyond the type are dropped.
Expr constant_of(Type type, std::uint64_t bits);

/// The nearest value of a float type. The 8-bit ones saturate.
Expr real_constant(Type type, double value);

/// Zero-extended. Empty unless the node is a constant.
std::optional<std::uint64_t> bits_of(const ExprNode& node);

/// A constant, or the one operand that matters, as in `x * 1`. Empty if there is work to do.
std::optional<Expr> folded(const Operation& operation, Type result);

}  // namespace warpsmith
