// Operators that AMDGCN has no instruction for, as expressions of those that it has.
#pragma once

#include <optional>

#include "amdgcn/checker/match.hpp"
#include "support/expr/expr_node.hpp"

namespace warpsmith::amdgcn {

/// Empty if the node is to be emitted as it is. A result may have another type with the same
/// register contents, and may hold an `fma` of two 32-bit integers and a 64-bit one.
std::optional<Expr> rewritten(const ExprNode& node, Gpu gpu);

}  // namespace warpsmith::amdgcn
