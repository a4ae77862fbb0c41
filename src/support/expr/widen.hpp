// What a node must record for `widen` to compute it again in 64 bits.
#pragma once

#include "support/expr/expr_node.hpp"

namespace warpsmith {

Wrap wrap_of(const Operation& operation);

/// The constant that an operation has folded to, with its `unwrapped` value if that differs. An
/// index then widens alike, whether or not it is known.
Expr noting_a_wrap(const Operation& operation, const Expr& constant);

}  // namespace warpsmith
