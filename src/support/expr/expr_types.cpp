// Implicit conversions and casts.
#include "support/expr/expr_types.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "support/bits.hpp"
#include "support/expr/constants.hpp"
#include "support/expr/pairs.hpp"
#include "support/register_types.hpp"

namespace warpsmith {
namespace {

bool is_number(Type type) {
  return type != pred && type != b128 && !is_pair(type);
}

// Whether `to` is wider than `from` and can represent all its values.
bool widens_to(Type from, Type to) {
  if (!is_number(from) || !is_number(to) || is_float(from) != is_float(to)) {
    return false;
  }
  return size_of(to) > size_of(from) && (!is_signed(from) || is_signed(to));
}

// Whether converting the number to the float type only rounds it, without underflowing to zero,
// overflowing or saturating.
bool is_in_range(double value, Type type) {
  const double rounded = decode_float(type, encode_float(type, value));
  if (std::isnan(value)) {
    return std::isnan(rounded);
  }
  if (rounded == value) {
    return true;
  }
  const bool saturates = (is_byte_float(type) && std::abs(value) > format_of(type).largest()) ||
                         (type == ue8m0 && value < ue8m0_format.value(0));
  return rounded != 0 && std::isfinite(rounded) && !saturates;
}

// An integer is converted directly to float or double, to avoid rounding it through a double first.
double real_value(const ExprNode& literal, Type type) {
  if (const auto* real = literal.as<double>()) {
    return *real;
  }
  const Whole value = literal.range.least;
  return type == f64 ? static_cast<double>(value) : static_cast<float>(value);
}

Expr coerce_literal(const Expr& literal, Type type) {
  const ExprNode& node = literal.node();
  if (is_pair(type)) {
    return cast(type, coerce_literal(literal, half_of(type)));
  }
  if (is_float(type) && is_in_range(real_value(node, type), type)) {
    return constant_of(type, encode_float(type, real_value(node, type)));
  }
  if (const auto* integer = node.as<std::int64_t>(); integer != nullptr && !is_float(type)) {
    const bool stands_for_bits = node.range.least < 0 && type != pred && fits_in(*integer, type);
    if (fits(node.range, type) || stands_for_bits) {
      return make_expr({*integer, type});
    }
  }
  return mistake(fmt::format("{} is not a value of type {}", to_string(literal), to_string(type)));
}

Expr widened_unless_wrapped(const Expr& value, Type type) {
  const auto* inner = value.node().as<Operation>();
  const bool is_cast = inner != nullptr && inner->op == Operator::cast;
  if (size_of(type) > size_of(value.type()) && !is_float(type) && !is_cast &&
      value.node().wrap != Wrap::never) {
    return mistake(fmt::format(
        "this {0} may wrap around before it is widened to {1}; use cast({1}, ...) on its operands",
        to_string(value.type()), to_string(type)));
  }
  return cast(type, value);
}

bool is_assignable(const Promotion& promotion, Type type) {
  const Expr& value = promotion.in_cpp;
  if (is_float(value.type())) {
    return type == f64;
  }
  return is_integer_or_bits(type) && is_number(type) &&
         (size_of(type) >= promotion.operand_bytes || fits(value.node().range, type));
}

// Prefers the unpromoted value, which is cheaper, if casting it gives the same result.
Expr source_of_cast(Type type, const Promotion& promotion) {
  const Expr& own = promotion.plain;
  const bool is_narrow = size_of(type) <= size_of(own.type()) && type != pred;
  if (is_float(own.type())) {
    return is_narrow && !is_integer(type) ? own : promotion.in_cpp;
  }
  const bool is_alike =
      fits(own.node().range, promotion.in_cpp.type()) || (is_narrow && !is_float(type));
  return is_alike ? own : promotion.in_cpp;
}

Expr cast_literal(Type type, const Expr& literal) {
  if (is_pair(type)) {
    return coerce(literal, type);
  }
  if (is_float(type)) {
    return real_constant(type, real_value(literal.node(), type));
  }
  const Expr constant = coerce(literal, type);
  if (!is_mistake(constant)) {
    return constant;
  }
  return cast(type, type == b32 && is_float(literal.type()) ? cast(f32, literal) : in_cpp(literal));
}

}  // namespace

Expr integer_literal(std::int64_t value, Type type) {
  return make_expr({value, type == s32 && value >= 0 ? u32 : type, type});
}

Expr real_literal(double value, Type type) {
  return make_expr({value, is_in_range(value, f32) ? f32 : f64, type});
}

bool is_adaptable(const Expr& value) {
  return value.node().literal_type || value.node().promotion;
}

Expr plain(const Expr& value) {
  const ExprNode& node = value.node();
  if (node.literal_type) {
    return coerce_literal(value, node.type);
  }
  return node.promotion ? node.promotion->plain : value;
}

Expr in_cpp(const Expr& value) {
  const ExprNode& node = value.node();
  if (node.literal_type) {
    return coerce_literal(value, *node.literal_type);
  }
  return node.promotion ? node.promotion->in_cpp : value;
}

Type common_type(const Expr& a, const Expr& b) {
  if (a.node().literal_type && b.node().literal_type) {
    return std::max(a.type(), b.type());  // Wider, signed and float types come later in `Type`.
  }
  if (a.node().literal_type || b.node().literal_type) {
    return a.node().literal_type ? b.type() : a.type();
  }
  const auto [low, high] = std::minmax({a.type(), b.type()});
  if ((low == f16 && high == bf16) || (is_byte_float(low) && low != high)) {
    return f32;
  }
  const bool takes_a_sign =
      is_bits(a.type()) && is_integer(b.type()) && size_of(a.type()) == size_of(b.type());
  return takes_a_sign || widens_to(a.type(), b.type()) ? b.type() : a.type();
}

Expr coerce(const Expr& value, Type type) {
  const ExprNode& node = value.node();
  if (node.literal_type) {
    return coerce_literal(value, type);
  }
  if (node.promotion && is_assignable(*node.promotion, type)) {
    return widened_unless_wrapped(value, type);
  }
  const Type own = value.type();
  const bool is_same_bits = size_of(own) == size_of(type) && is_integer_or_bits(own) &&
                            is_integer_or_bits(type) && (is_bits(own) || is_bits(type));
  if (own == type || is_same_bits || is_mistake(value)) {
    return plain(value);
  }
  if (is_pair(own) && !is_pair(type) && type != b32) {
    return pair_cast(type, value);
  }
  if (type == pred) {
    return mistake(fmt::format("a condition must be a predicate, not {}; compare it, as in x != 0",
                               to_string(own)));
  }
  return mistake(fmt::format("{} is used where {} is expected; convert it with cast({}, ...)",
                             to_string(own), to_string(type), to_string(type)));
}

Expr promote(const Expr& value, Type type) {
  if (value.node().literal_type || !widens_to(value.type(), type)) {
    return coerce(value, type);
  }
  return widened_unless_wrapped(value, type);
}

Expr cast(Type type, const Expr& value) {
  const ExprNode& node = value.node();
  if (node.literal_type) {
    return cast_literal(type, value);
  }
  if (node.promotion) {
    return cast(type, source_of_cast(type, *node.promotion));
  }
  const Type from = value.type();
  if (from == type || is_mistake(value)) {
    return value;
  }
  if ((is_pair(type) || is_pair(from)) && !is_bit_cast(type, from)) {
    return pair_cast(type, value);
  }
  if (type == pred) {
    return value != 0;
  }
  if (from == pred) {
    return cast(type, select(value, 1, 0));
  }
  if (node.has_symbol && is_integer(from) && is_integer(type) && fits(node.range, type)) {
    // Host formulas have no cast operator, and need none if the value does not change.
    ExprNode retyped = node;
    retyped.type = type;
    return share(std::move(retyped));
  }
  const bool is_narrow = is_narrow_float(type) || is_narrow_float(from);
  if (is_narrow && type != f32 && from != f32 && !is_bit_cast(type, from)) {
    return cast(type, cast(f32, value));
  }
  return operation(Operator::cast, type, from, {value});
}

}  // namespace warpsmith
