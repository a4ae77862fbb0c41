// Chooses the type in which each operator computes. docs/values.md has the rules.
#include <algorithm>
#include <cmath>
#include <span>

#include <fmt/core.h>

#include "support/bits.hpp"
#include "support/expr/constants.hpp"
#include "support/expr/expr_types.hpp"
#include "support/expr/fold.hpp"
#include "support/register_types.hpp"

namespace warpsmith {
namespace {

using Operands = std::vector<Expr>;
using Conversion = Expr (*)(const Expr&, Type);

// Returns the operands that determine the type: all except the condition of a `select` and the
// amount of a shift.
template <class List>
auto values_in(Operator op, List& operands) {
  const std::span all(operands);
  return is_shift(op) ? all.first(1) : all.subspan(op == Operator::select ? 1 : 0);
}

bool is_literal(const Expr& value) {
  return value.node().literal_type.has_value();
}

bool has_symbol(const Expr& value) {
  return value.node().has_symbol;
}

Type cpp_type(const Expr& value) {
  const ExprNode& node = value.node();
  return node.literal_type.value_or(node.promotion ? node.promotion->in_cpp.type() : node.type);
}

// Converts an operand as C++ does, except that a literal must keep its value.
Expr convert(const Expr& value, Type type) {
  return is_literal(value) ? coerce(value, type) : cast(type, value);
}

Operation converted(Operator op, Operands operands, Type type, Conversion conversion) {
  for (Expr& value : values_in(op, operands)) {
    value = conversion(value, type);
  }
  return {op, type, std::move(operands)};
}

bool applies_to(Operator op, Type type) {
  const bool is_word = is_integer_or_bits(type) && size_of(type) >= 2 && size_of(type) <= 8;
  switch (op) {
    case Operator::select:
      return type != b128;
    case Operator::bit_and:
    case Operator::bit_or:
    case Operator::bit_xor:
      return is_word || type == pred;
    case Operator::bit_not:  // In C++, `~` of a bool is always true.
    case Operator::remainder:
    case Operator::ceil_div:
    case Operator::shift_left:
    case Operator::shift_right:
      return is_word;
    default:
      return is_word || (is_float(type) && !(is_pair(type) && is_comparison(op)));
  }
}

Expr shifted(Operator op, Type type, const Expr& value, const Expr& amount) {
  const int width = 8 * size_of(type);
  const Range range = in_cpp(amount).node().range;
  if (is_integer_or_bits(amount.type()) && (range.most < 0 || range.least >= width)) {
    return mistake(fmt::format("a shift of {} must be by 0 to {} bits, not {}", to_string(type),
                               width - 1, to_string(amount)));
  }
  return operation(op, type, type, {value, promote(amount, amount.type() == s32 ? s32 : u32)});
}

Expr selected(Type type, const Expr& condition, const Expr& if_true, const Expr& if_false) {
  if (type == pred) {
    return (condition && if_true) || (!condition && if_false);
  }
  if (size_of(type) != 1) {
    return operation(Operator::select, type, type, {condition, if_true, if_false});
  }
  const auto as_word = [](const Expr& value) {
    return cast(b32, cast(b8, value));
  };
  return cast(type, cast(b8, select(condition, as_word(if_true), as_word(if_false))));
}

Expr divided_up(Type type, const Expr& a, const Expr& b) {
  const Range dividend = a.node().range;
  const Range divisor = b.node().range;
  if (dividend.least < 0 || divisor.least < 0) {
    const Expr rest = a % b;
    const Expr is_short = divisor.least < 0 ? rest != 0 && (rest ^ b) >= 0 : rest > 0;
    return a / b + cast(type, is_short);
  }
  if (fits({0, dividend.most + (divisor.most - 1)}, type)) {
    return (a + (b - 1)) / b;
  }
  const Expr one_or_none = min(a, 1);
  return (a - one_or_none) / b + one_or_none;
}

Expr computed(const Operation& typed) {
  const auto& [op, type, operands] = typed;
  if (!applies_to(op, type)) {
    const char* cure = is_pair(type) && is_comparison(op)
                           ? ", which holds two numbers; compare low_half or high_half"
                           : "";
    return mistake(fmt::format("'{}' does not apply to {}{}", spelling(op), to_string(type), cure));
  }
  if (is_division(op) && !is_float(type) && known(operands[1]) == 0) {
    return mistake("division by zero");
  }
  if (is_shift(op)) {
    return shifted(op, type, operands[0], operands[1]);
  }
  if (op == Operator::select) {
    return selected(type, operands[0], operands[1], operands[2]);
  }
  if (op == Operator::ceil_div && std::ranges::none_of(operands, has_symbol)) {
    return divided_up(type, cast(type, operands[0]), cast(type, operands[1]));
  }
  return operation(op, is_comparison(op) ? pred : type, type, operands);
}

// The size of the narrowest type that the result may be assigned to.
int operand_bytes(std::span<const Expr> values, Type result) {
  int bytes = 0;
  for (const Expr& value : values) {
    const ExprNode& node = value.node();
    if (!node.literal_type) {
      bytes = std::max(bytes, node.promotion ? node.promotion->operand_bytes : size_of(node.type));
    } else if (!fits(node.range, s32) && !fits(node.range, u32)) {
      bytes = 8;
    }
  }
  return bytes == 0 ? size_of(result) : bytes;
}

// `held` is the value that a register would get, and `exact` is the value that C++ computes.
Expr promoted(std::span<const Expr> values, const Expr& held, const Expr& exact) {
  if (exact.type() == pred || is_mistake(exact)) {
    return exact;
  }
  if (std::ranges::all_of(values, is_literal) && exact.node().wrap == Wrap::never) {
    if (const auto* real = exact.node().as<double>()) {
      return real_literal(*real, exact.type());
    }
    if (const std::optional<std::int64_t> integer = known(exact)) {
      return integer_literal(*integer, exact.type());
    }
  }
  ExprNode node = held.node();
  node.promotion = {held, exact, operand_bytes(values, held.type())};
  return share(std::move(node));
}

// C++'s usual arithmetic conversions.
Type usual_integer_type(std::span<const Expr> values) {
  Type usual = s32;
  for (const Expr& value : values) {
    const Type type = cpp_type(value);
    if (size_of(type) > size_of(usual) || (size_of(type) == size_of(usual) && is_unsigned(type))) {
      usual = type;
    }
  }
  return usual;
}

// Where C++'s `int` would overflow, the literal becomes a `long`.
Expr of_signed_literals(Operator op, Type type, std::int64_t a, std::int64_t b) {
  const std::optional<std::int64_t> value = fold(op, a, b);
  if (!value) {
    return mistake(fmt::format("{} {} {} overflows or is undefined", a, spelling(op), b));
  }
  return integer_literal(*value, fits_in(*value, type) ? type : s64);
}

// Returns the operation in its operands' own type, if that is certain to give the same result as
// `wide`. It is cheaper, and the result's register then has the same type as the operands.
std::optional<Operation> in_own_type(const Operation& wide, const Operands& operands) {
  const Operator op = wide.op;
  const std::span values = values_in(op, operands);
  const Type own = common_type(values.front(), values.back());
  const bool picks = op == Operator::min || op == Operator::max;
  const bool stays_narrow = op == Operator::select || (picks && size_of(own) == 2);
  const bool is_as_wide = size_of(own) == size_of(wide.operand_type);
  if (own == wide.operand_type || (size_of(own) < 4 && !stays_narrow) ||
      (is_shift(op) && !is_as_wide && operands[1].node().range.most >= 32)) {
    return std::nullopt;
  }
  const auto fits_own = [&](const Expr& value) {
    return !is_mistake(value) && fits(value.node().range, own);
  };
  Operation narrow = converted(op, operands, own, convert);
  // An `int` that is made of literals alone, as `1 << n` is, may use the top bit of a u32.
  if (is_as_wide && own == u32 && !reads_high_bits(op) && op != Operator::bit_not) {
    const bool is_exact = std::ranges::all_of(values, fits_own) && fits(exact_range(narrow), own);
    return is_exact ? std::optional(narrow) : std::nullopt;
  }
  const Range result = exact_range(wide);
  const bool is_exact = std::ranges::all_of(values_in(op, wide.operands), fits_own) &&
                        fits(result, own) && fits(result, wide.operand_type);
  return is_exact ? std::optional(narrow) : std::nullopt;
}

// Handles integer operands when at least one is adaptable, or when all are narrower than `int`.
Expr of_promoted_integers(Operator op, const Operands& operands) {
  const std::span values = values_in(op, operands);
  const bool is_on_host = std::ranges::any_of(values, has_symbol);
  const Type type = is_on_host ? s64 : usual_integer_type(values);
  const auto decides = [&](const Expr& value) {
    return !is_adaptable(value) && value.type() == type;
  };
  if (is_on_host || std::ranges::any_of(values, decides)) {
    return computed(converted(op, operands, type, promote));
  }
  const bool are_literals = std::ranges::all_of(operands, is_literal);
  if (are_literals && is_signed(type) && values.size() == 2 && !is_comparison(op)) {
    return of_signed_literals(op, type, *known(values[0]), *known(values[1]));
  }
  const Operation wide = converted(op, operands, type, convert);
  const std::optional<Operation> narrow = are_literals ? std::nullopt : in_own_type(wide, operands);
  const Expr held = computed(narrow.value_or(wide));
  return promoted(values, held, held.type() == pred ? held : cast(type, held));
}

// Handles float operands that are built only from literals.
Expr of_promoted_reals(Operator op, const Operands& operands) {
  const std::span values = values_in(op, operands);
  const bool has_double =
      std::ranges::any_of(values, [](const Expr& value) { return cpp_type(value) == f64; });
  const Expr exact = computed(converted(op, operands, has_double ? f64 : f32, convert));
  const Expr single = computed(converted(op, operands, f32, coerce));
  return promoted(values, is_mistake(single) ? exact : single, exact);
}

// C++ compares with the literal's exact value, which the other operand's type may not be able to
// represent. The operator is adjusted to compensate for rounding the literal.
Expr compared_with_real(Operation typed, int side, double literal) {
  const auto* rounded = typed.operands[side].node().as<double>();
  if (rounded == nullptr || std::isnan(literal) || *rounded == literal ||
      !applies_to(typed.op, typed.operand_type)) {
    return computed(typed);
  }
  const bool left_gained = (*rounded > literal) == (side == 0);
  if (typed.op == Operator::equal || typed.op == Operator::not_equal) {
    return cast(pred, typed.op == Operator::not_equal);
  }
  if (typed.op == Operator::less || typed.op == Operator::less_equal) {
    typed.op = left_gained ? Operator::less_equal : Operator::less;
  } else {
    typed.op = left_gained ? Operator::greater : Operator::greater_equal;
  }
  return computed(typed);
}

Type type_by_table(Operator op, std::span<const Expr> values) {
  if (const auto pair = std::ranges::find_if(values, is_pair, &Expr::type); pair != values.end()) {
    return pair->type();
  }
  if (op == Operator::fma) {
    return std::ranges::count(values, f64, &Expr::type) > 0 ? f64 : f32;
  }
  const Type type = common_type(values.front(), values.back());
  if (size_of(type) != 1 || op == Operator::select) {
    return type;
  }
  // No GPU computes in 8 bits.
  const Type word = is_signed(type) ? s32 : u32;
  return is_float(type) ? f32 : word;
}

}  // namespace

Expr typed_operation(Operator op, const Operands& operands) {
  if (const auto wrong = std::ranges::find_if(operands, is_mistake); wrong != operands.end()) {
    return *wrong;
  }
  const std::span values = values_in(op, operands);
  const auto all = [&](bool (*holds)(const Expr&)) {
    return std::ranges::all_of(values, holds);
  };
  if (op != Operator::fma && all([](const Expr& value) { return is_integer(value.type()); })) {
    if (std::ranges::any_of(values, is_adaptable) ||
        all([](const Expr& value) { return size_of(value.type()) < 4; })) {
      return of_promoted_integers(op, operands);
    }
  } else if (all(is_adaptable) &&
             all([](const Expr& value) { return is_literal(value) || is_float(value.type()); })) {
    return of_promoted_reals(op, operands);
  }
  const Operation typed = converted(op, operands, type_by_table(op, values), promote);
  for (int side = 0; side < 2 && is_comparison(op); ++side) {
    const auto* real = operands[side].node().as<double>();
    if (real != nullptr && is_literal(operands[side])) {
      return compared_with_real(typed, side, *real);
    }
  }
  return computed(typed);
}

}  // namespace warpsmith
