#include "support/expr/constants.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "support/bits.hpp"
#include "support/expr/fold.hpp"
#include "support/expr/pairs.hpp"
#include "support/expr/widen.hpp"

namespace warpsmith {
namespace {

using Bits = std::uint64_t;

int width_of(Type type) {
  return type == pred ? 1 : std::min(8 * size_of(type), 64);
}

Bits mask_of(Type type) {
  return ~Bits{0} >> (64 - width_of(type));
}

std::int64_t extended(Bits bits, Type type) {
  const int unused = is_signed(type) ? 64 - width_of(type) : 0;
  return static_cast<std::int64_t>((bits & mask_of(type)) << unused) >> unused;
}

bool is_constant(const Expr& value) {
  return bits_of(value.node()).has_value();
}

template <class T>
std::optional<Bits> compared(Operator op, T a, T b) {
  switch (op) {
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
    default:
      return a >= b;
  }
}

// `T` is signed if the operands' type is signed. Overflow wraps around.
template <class T>
std::optional<Bits> fold_integers(Operator op, T a, T b, int width) {
  const auto [x, y] = std::pair<Bits, Bits>(a, b);
  const bool can_divide = b != 0 && (std::is_unsigned_v<T> || y != ~Bits{0});
  const bool can_shift = std::cmp_less(y, width);
  switch (op) {
    case Operator::add:
      return x + y;
    case Operator::subtract:
      return x - y;
    case Operator::multiply:
      return x * y;
    case Operator::divide:
      return can_divide ? std::optional<Bits>(a / b) : std::nullopt;
    case Operator::remainder:
      return can_divide ? std::optional<Bits>(a % b) : std::nullopt;
    case Operator::min:
      return std::min(a, b);
    case Operator::max:
      return std::max(a, b);
    case Operator::shift_left:
      return can_shift ? std::optional(x << y) : std::nullopt;
    case Operator::shift_right:
      return can_shift ? std::optional<Bits>(a >> y) : std::nullopt;
    case Operator::negate:
      return 0 - x;
    case Operator::bit_not:
      return ~x;
    default:
      return is_comparison(op) ? compared(op, a, b) : std::optional<Bits>(fold(op, x, y));
  }
}

// Computing in double and then rounding to a narrower type gives the correctly rounded result,
// because a double has enough extra precision.
std::optional<double> fold_reals(Operator op, double a, double b) {
  switch (op) {
    case Operator::add:
      return a + b;
    case Operator::subtract:
      return a - b;
    case Operator::multiply:
      return a * b;
    case Operator::divide:
      return a / b;
    case Operator::negate:
      return -a;
    case Operator::abs:
      return std::abs(a);
    case Operator::min:
      return std::isnan(a) || b < a || (a == b && std::signbit(b)) ? b : a;
    case Operator::max:
      return std::isnan(a) || b > a || (a == b && std::signbit(a)) ? b : a;
    default:
      return std::nullopt;
  }
}

Expr truncated(Type type, double value) {
  const int digits = width_of(type) - (is_signed(type) ? 1 : 0);
  const double end = std::ldexp(1, digits);
  if (value >= end) {
    return constant_of(type, ~Bits{0} >> (64 - digits));
  }
  const double inside = std::max(value, is_signed(type) ? -end : 0);
  return constant_of(type,
                     inside < 0 ? static_cast<std::int64_t>(inside) : static_cast<Bits>(inside));
}

// Casts of NaNs are not folded, unless the bits survive. A double does not keep a NaN's payload,
// and the integer that a NaN converts to depends on the GPU.
std::optional<Expr> fold_cast(Type to, Type from, const ExprNode& node) {
  const Bits bits = *bits_of(node);
  const auto* real = node.as<double>();
  if (is_bit_cast(to, from)) {
    const Expr same = constant_of(to, bits);
    return bits_of(same.node()) == bits ? std::optional(same) : std::nullopt;
  }
  if (to == b128 || (real != nullptr && std::isnan(*real))) {
    return std::nullopt;
  }
  if (real != nullptr) {
    return is_float(to) ? real_constant(to, *real) : truncated(to, *real);
  }
  const std::int64_t integer = extended(bits, from);
  if (to == f64) {
    return real_constant(
        to, is_signed(from) ? static_cast<double>(integer) : static_cast<double>(bits));
  }
  if (is_float(to)) {
    return real_constant(to,
                         is_signed(from) ? static_cast<float>(integer) : static_cast<float>(bits));
  }
  return constant_of(to, integer);
}

std::optional<Expr> fold_constants(const Operation& operation, Type result) {
  const Operator op = operation.op;
  const Type type = operation.operand_type;
  const ExprNode& first = operation.operands.front().node();
  const ExprNode& last = operation.operands.back().node();
  if (op == Operator::cast) {
    return fold_cast(result, type, first);
  }
  if (is_pair(type) || is_pair(result)) {
    return fold_pair(operation, result);
  }
  std::optional<Bits> bits;
  if (is_float(type) && is_comparison(op)) {
    bits = compared(op, *first.as<double>(), *last.as<double>());
  } else if (is_float(type)) {
    const std::optional<double> real = fold_reals(op, *first.as<double>(), *last.as<double>());
    return real ? std::optional(real_constant(result, *real)) : std::nullopt;
  } else if (is_signed(type)) {
    bits = fold_integers(op, extended(*bits_of(first), type), extended(*bits_of(last), last.type),
                         width_of(type));
  } else {
    bits = fold_integers(op, *bits_of(first), *bits_of(last), width_of(type));
  }
  return bits ? std::optional(constant_of(result, *bits)) : std::nullopt;
}

// Simplifies `x op constant` with an algebraic identity, if one applies.
std::optional<Expr> by_identity(Operator op, Type type, const Expr& x, Bits constant) {
  const bool is_all = constant == mask_of(type);
  const bool keeps_factor = op == Operator::multiply ? constant == 1 : is_all;
  switch (op) {
    case Operator::bit_or:
      if (is_all) {
        return constant_of(type, constant);
      }
      [[fallthrough]];
    case Operator::add:
    case Operator::subtract:
    case Operator::bit_xor:
    case Operator::shift_left:
    case Operator::shift_right:
      return constant == 0 ? std::optional(x) : std::nullopt;
    case Operator::multiply:
    case Operator::bit_and:
      if (constant == 0) {
        return constant_of(type, 0);
      }
      return keeps_factor ? std::optional(x) : std::nullopt;
    case Operator::divide:
      return constant == 1 ? std::optional(x) : std::nullopt;
    case Operator::remainder:
      return constant == 1 ? std::optional(constant_of(type, 0)) : std::nullopt;
    default:
      return std::nullopt;
  }
}

// A signature infers a symbol's value from a size that is just that symbol, so `n * 1` must not be
// simplified to `n`.
std::optional<Expr> fold_identity(const Operation& operation, Type result) {
  if (operation.operands.size() != 2 || is_float(operation.operand_type)) {
    return std::nullopt;
  }
  const bool is_swapped = is_commutative(operation.op) && is_constant(operation.operands[0]);
  const Expr& x = operation.operands[is_swapped ? 1 : 0];
  const ExprNode& other = operation.operands[is_swapped ? 0 : 1].node();
  const std::optional<Bits> constant = bits_of(other);
  if (!constant || other.unwrapped || x.type() != result || x.node().has_symbol) {
    return std::nullopt;
  }
  return by_identity(operation.op, result, x, *constant);
}

}  // namespace

Expr constant_of(Type type, Bits bits) {
  if (is_float(type) && !is_pair(type)) {
    return make_expr({decode_float(type, bits), type});
  }
  return make_expr({extended(bits, type), type});
}

Expr real_constant(Type type, double value) {
  const double largest = e5m2_format.largest();
  const double inside = type == e5m2 ? std::clamp(value, -largest, largest) : value;
  return constant_of(type, encode_float(type, inside));
}

std::optional<Bits> bits_of(const ExprNode& node) {
  if (const auto* integer = node.as<std::int64_t>()) {
    return static_cast<Bits>(*integer) & mask_of(node.type);
  }
  const auto* real = node.as<double>();
  return real != nullptr ? std::optional(encode_float(node.type, *real)) : std::nullopt;
}

std::optional<Expr> folded(const Operation& operation, Type result) {
  const std::vector<Expr>& operands = operation.operands;
  if (operation.op == Operator::select) {
    const std::optional<Bits> condition = bits_of(operands[0].node());
    if (!condition || operands[0].node().unwrapped) {
      return std::nullopt;
    }
    return cast(result, operands[*condition != 0 ? 1 : 2]);
  }
  if (!std::ranges::all_of(operands, is_constant)) {
    return fold_identity(operation, result);
  }
  const std::optional<Expr> constant = fold_constants(operation, result);
  return constant ? std::optional(noting_a_wrap(operation, *constant)) : std::nullopt;
}

std::optional<std::int64_t> known(const Expr& value) {
  const auto* integer = value.node().as<std::int64_t>();
  return integer != nullptr && !is_pair(value.type()) ? std::optional(*integer) : std::nullopt;
}

}  // namespace warpsmith
