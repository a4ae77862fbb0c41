// The information that a node records so that `widen` can recompute it in 64 bits.
#pragma once

#include "support/expr/expr_node.hpp"

namespace warpsmith {

Wrap wrap_of(const Operation& operation);

/// Returns the constant that an operation folded to, and records its `unwrapped` value if that
/// differs. `widen` then gives the same result whether or not an index is constant.
Expr noting_a_wrap(const Operation& operation, const Expr& constant);

}  // namespace warpsmith
