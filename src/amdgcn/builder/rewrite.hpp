// Rewrites the operators that AMDGCN has no instruction for in terms of those that it has.
#pragma once

#include <optional>

#include "amdgcn/checker/match.hpp"
#include "support/expr/expr_node.hpp"

namespace warpsmith::amdgcn {

/// Returns nothing if the node can be emitted as it is. The result may have a different type with
/// the same register contents, and may contain an `fma` of two 32-bit integers and a 64-bit addend.
std::optional<Expr> rewritten(const ExprNode& node, Gpu gpu);

}  // namespace warpsmith::amdgcn
