// Emulates operations on narrow floats for a GPU that has no instructions for them.
#pragma once

#include "support/expr/expr_node.hpp"

namespace warpsmith {

/// Computes the operation in f32 and rounds the result once, which gives the same bits as a native
/// instruction.
Expr through_f32(const Operation& narrow, Type result);

/// A cast between f32 and bf16 or a float of one byte, in integer arithmetic.
Expr cast_by_bits(Type to, const Expr& value);

}  // namespace warpsmith
