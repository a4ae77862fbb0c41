#include "warpsmith/support/expr.hpp"

#include <utility>

#include <fmt/core.h>

#include "support/bits.hpp"
#include "support/constants.hpp"
#include "support/fold.hpp"

namespace warpsmith {
namespace {

const std::int64_t* integer_literal(const Expr& expr) {
  return expr.node().is_literal ? expr.node().as<std::int64_t>() : nullptr;
}

bool applies_to(Operator op, Type type) {
  const bool is_word = is_integer_or_bits(type) && size_of(type) >= 2 && size_of(type) <= 8;
  switch (op) {
    case Operator::bit_and:
    case Operator::bit_or:
    case Operator::bit_xor:
    case Operator::bit_not:
      return is_word || type == pred;
    case Operator::remainder:
    case Operator::shift_left:
    case Operator::shift_right:
      return is_word;
    default:
      return is_word || (is_float(type) && !is_pair(type));
  }
}

Expr not_applicable(Operator op, Type type) {
  return mistake(fmt::format("'{}' does not apply to {}", spelling(op), to_string(type)));
}

Expr binary(Operator op, const Expr& a, const Expr& b) {
  const std::int64_t* left = integer_literal(a);
  const std::int64_t* right = integer_literal(b);
  if (left != nullptr && right != nullptr && !is_comparison(op)) {
    const std::optional<std::int64_t> value = fold(op, *left, *right);
    return value ? Expr(*value)
                 : mistake(fmt::format("{} {} {} has no value", *left, spelling(op), *right));
  }
  const bool is_shift = op == Operator::shift_left || op == Operator::shift_right;
  const Type type = computed_type(is_shift ? a.type() : common_type(a, b));
  if (!applies_to(op, type)) {
    return not_applicable(op, type);
  }
  const bool divides = op == Operator::divide || op == Operator::remainder;
  if (divides && !is_float(type) && known(b) == 0) {
    return mistake("division by zero");
  }
  const Type amount_type = b.type() == s32 ? s32 : u32;
  return operation(op, is_comparison(op) ? pred : type, type,
                   {promote(a, type), promote(b, is_shift ? amount_type : type)});
}

Expr unary(Operator op, const Expr& a) {
  const Type type = computed_type(a.type());
  if (!applies_to(op, type)) {
    return not_applicable(op, type);
  }
  return operation(op, type, type, {promote(a, type)});
}

}  // namespace

Expr make_expr(ExprNode node) {
  return Expr(std::make_shared<const ExprNode>(std::move(node)));
}

Expr mistake(std::string message) {
  return make_expr({Mistake{std::move(message)}, b32});
}

Expr operation(Operator op, Type result, Type operand_type, std::vector<Expr> operands) {
  for (const Expr& operand : operands) {
    if (operand.node().as<Mistake>() != nullptr) {
      return operand;
    }
  }
  Operation whole = {op, operand_type, std::move(operands)};
  const std::optional<Expr> simpler = folded(whole, result);
  return simpler ? *simpler : make_expr({std::move(whole), result});
}

void require_device_value(const ExprNode& node, Location where) {
  if (const auto* wrong = node.as<Mistake>()) {
    throw Error("type", wrong->message, where);
  }
  if (const auto* named = node.as<Symbol>()) {
    throw Error("type",
                fmt::format("the symbol {} has a value only on the host; pass it as a parameter, "
                            "as a tile::Builder's view.sizes and k.value do",
                            named->name),
                where);
  }
}

Expr::Expr(std::shared_ptr<const ExprNode> node) : node_(std::move(node)) {}
Expr::Expr(Reg reg) : Expr(make_expr({reg, reg.type})) {}
Expr::Expr(Negated negated) : Expr(!Expr(negated.reg)) {}
Expr::Expr(Builtin builtin) : Expr(make_expr({builtin, builtin.type})) {}
Expr::Expr(Variable variable) : Expr(make_expr({variable, address_type(variable.space)})) {}
Expr::Expr(double value) : Expr(make_expr({value, f32, true})) {}
Expr::Expr(const Expr& other) noexcept = default;
Expr& Expr::operator=(const Expr& other) noexcept = default;
Expr::~Expr() = default;

Expr Expr::integer(std::int64_t value) {
  const Type narrow = value < 0 ? s32 : u32;
  const Type wide = value < 0 ? s64 : u64;
  return make_expr({value, fits_in(value, narrow) ? narrow : wide, true});
}

Type Expr::type() const {
  return node_->type;
}

Expr operator+(const Expr& a, const Expr& b) {
  return binary(Operator::add, a, b);
}

Expr operator-(const Expr& a, const Expr& b) {
  return binary(Operator::subtract, a, b);
}

Expr operator*(const Expr& a, const Expr& b) {
  return binary(Operator::multiply, a, b);
}

Expr operator/(const Expr& a, const Expr& b) {
  return binary(Operator::divide, a, b);
}

Expr operator%(const Expr& a, const Expr& b) {
  return binary(Operator::remainder, a, b);
}

Expr operator&(const Expr& a, const Expr& b) {
  return binary(Operator::bit_and, a, b);
}

Expr operator|(const Expr& a, const Expr& b) {
  return binary(Operator::bit_or, a, b);
}

Expr operator^(const Expr& a, const Expr& b) {
  return binary(Operator::bit_xor, a, b);
}

Expr operator<<(const Expr& a, const Expr& b) {
  return binary(Operator::shift_left, a, b);
}

Expr operator>>(const Expr& a, const Expr& b) {
  return binary(Operator::shift_right, a, b);
}

Expr operator==(const Expr& a, const Expr& b) {
  return binary(Operator::equal, a, b);
}

Expr operator!=(const Expr& a, const Expr& b) {
  return binary(Operator::not_equal, a, b);
}

Expr operator<(const Expr& a, const Expr& b) {
  return binary(Operator::less, a, b);
}

Expr operator<=(const Expr& a, const Expr& b) {
  return binary(Operator::less_equal, a, b);
}

Expr operator>(const Expr& a, const Expr& b) {
  return binary(Operator::greater, a, b);
}

Expr operator>=(const Expr& a, const Expr& b) {
  return binary(Operator::greater_equal, a, b);
}

Expr min(const Expr& a, const Expr& b) {
  return binary(Operator::min, a, b);
}

Expr max(const Expr& a, const Expr& b) {
  return binary(Operator::max, a, b);
}

Expr operator&&(const Expr& a, const Expr& b) {
  return operation(Operator::bit_and, pred, pred, {coerce(a, pred), coerce(b, pred)});
}

Expr operator||(const Expr& a, const Expr& b) {
  return operation(Operator::bit_or, pred, pred, {coerce(a, pred), coerce(b, pred)});
}

Expr operator-(const Expr& a) {
  return integer_literal(a) != nullptr ? 0 - a : unary(Operator::negate, a);
}

Expr operator~(const Expr& a) {
  return integer_literal(a) != nullptr ? a ^ -1 : unary(Operator::bit_not, a);
}

Expr operator!(const Expr& a) {
  return operation(Operator::bit_not, pred, pred, {coerce(a, pred)});
}

Expr select(const Expr& condition, const Expr& if_true, const Expr& if_false) {
  const Type type = common_type(if_true, if_false);
  if (type == pred) {
    return (condition && if_true) || (!condition && if_false);
  }
  if (type == b128) {
    return not_applicable(Operator::select, type);
  }
  if (size_of(type) == 1) {
    const auto as_word = [&](const Expr& value) {
      return cast(b32, cast(b8, coerce(value, type)));
    };
    return cast(type, cast(b8, select(condition, as_word(if_true), as_word(if_false))));
  }
  return operation(Operator::select, type, type,
                   {coerce(condition, pred), promote(if_true, type), promote(if_false, type)});
}

Expr ceil_div(const Expr& a, const Expr& b) {
  return (a + (b - 1)) / b;
}

Expr symbol(std::string name) {
  return make_expr({Symbol{std::move(name)}, s64});
}

namespace math {

Expr fma(const Expr& a, const Expr& b, const Expr& c) {
  const Type type = a.type() == f64 || b.type() == f64 || c.type() == f64 ? f64 : f32;
  return operation(Operator::fma, type, type,
                   {promote(a, type), promote(b, type), promote(c, type)});
}

Expr abs(const Expr& a) {
  if (is_float(a.type())) {
    return unary(Operator::abs, a);
  }
  return is_signed(a.type()) ? max(a, -a) : a;
}

Expr sqrt(const Expr& a) {
  return operation(Operator::sqrt, f32, f32, {promote(a, f32)});
}

Expr rsqrt(const Expr& a) {
  return operation(Operator::rsqrt, f32, f32, {promote(a, f32)});
}

Expr rcp(const Expr& a) {
  return operation(Operator::rcp, f32, f32, {promote(a, f32)});
}

Expr exp2(const Expr& a) {
  return operation(Operator::exp2, f32, f32, {promote(a, f32)});
}

Expr log2(const Expr& a) {
  return operation(Operator::log2, f32, f32, {promote(a, f32)});
}

}  // namespace math
}  // namespace warpsmith
