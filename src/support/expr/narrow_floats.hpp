// Narrow floats on a GPU that has no instruction for them, as expressions of what it has.
#pragma once

#include "support/expr/expr_node.hpp"

namespace warpsmith {

/// The operation on f32 values, with its result rounded once. That gives the same bits.
Expr through_f32(const Operation& narrow, Type result);

/// A cast between f32 and bf16 or an 8-bit float, in integer arithmetic.
Expr cast_by_bits(Type to, const Expr& value);

}  // namespace warpsmith
