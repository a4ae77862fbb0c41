// The packed types f16x2 and bf16x2.
#pragma once

#include <optional>

#include "support/expr/expr_node.hpp"

namespace warpsmith {

constexpr Type half_of(Type pair) {
  return pair == f16x2 ? f16 : bf16;
}

constexpr bool is_packing(Operator op) {
  return op == Operator::pack || op == Operator::low_half || op == Operator::high_half;
}

/// A cast to or from a pair that does not just keep the bits.
Expr pair_cast(Type to, const Expr& value);

/// Applies an arithmetic operation to each half of its operands, and packs the two results.
Expr by_halves(const Operation& packed);

/// Folds an operation that makes or takes a pair, and whose operands are all constants.
std::optional<Expr> fold_pair(const Operation& constant, Type result);

}  // namespace warpsmith
