#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>

#include "support/expr/expr_node.hpp"

namespace warpsmith {

/// Applies a binary operator to host integers. Returns nothing on overflow or division by zero. It
/// is inlined because each launch calls it for every operator of a signature.
[[gnu::always_inline]] inline std::optional<std::int64_t> fold(Operator op, std::int64_t a,
                                                               std::int64_t b) {
  std::int64_t result = 0;
  const auto unless = [&](bool failed) {
    return failed ? std::nullopt : std::optional(result);
  };
  const auto can_divide = [&] {
    return b != 0 && (b != -1 || a != std::numeric_limits<std::int64_t>::min());
  };
  const auto can_shift = [&] {
    return b >= 0 && b < 64;
  };
  switch (op) {
    case Operator::add:
      return unless(__builtin_add_overflow(a, b, &result));
    case Operator::subtract:
      return unless(__builtin_sub_overflow(a, b, &result));
    case Operator::multiply:
      return unless(__builtin_mul_overflow(a, b, &result));
    case Operator::divide:
      return can_divide() ? std::optional(a / b) : std::nullopt;
    case Operator::remainder:
      return can_divide() ? std::optional(a % b) : std::nullopt;
    case Operator::ceil_div:
      return can_divide() ? std::optional(ceil_div(a, b)) : std::nullopt;
    case Operator::min:
      return std::min(a, b);
    case Operator::max:
      return std::max(a, b);
    case Operator::bit_and:
      return a & b;
    case Operator::bit_or:
      return a | b;
    case Operator::bit_xor:
      return a ^ b;
    case Operator::shift_left:
      return can_shift() && (a << b) >> b == a ? std::optional(a << b) : std::nullopt;
    case Operator::shift_right:
      return can_shift() ? std::optional(a >> b) : std::nullopt;
    case Operator::equal:
      return a == b;
    case Operator::not_equal:
      return a != b;
    case Operator::less:
      return a < b;
    case Operator::less_equal:
      return a <= b;
    case Operator::greater:
      return a > b;
    case Operator::greater_equal:
      return a >= b;
    default:
      return std::nullopt;
  }
}

}  // namespace warpsmith
