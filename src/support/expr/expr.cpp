#include "warpsmith/support/expr.hpp"

#include <algorithm>
#include <utility>

#include "support/expr/expr_types.hpp"

namespace warpsmith {
namespace {

Expr binary(Operator op, const Expr& a, const Expr& b) {
  return typed_operation(op, {a, b});
}

}  // namespace

Expr::Expr(std::shared_ptr<const ExprNode> node) : node_(std::move(node)) {}
Expr::Expr(Reg reg) : Expr(make_expr({reg, reg.type})) {}
Expr::Expr(Negated negated) : Expr(!Expr(negated.reg)) {}
Expr::Expr(Builtin builtin) : Expr(make_expr({builtin, builtin.type})) {}
Expr::Expr(Variable variable) : Expr(make_expr({variable, address_type(variable.space)})) {}
Expr::Expr(double value) : Expr(real_literal(value, f64)) {}
Expr::Expr(const Expr& other) noexcept = default;
Expr& Expr::operator=(const Expr& other) noexcept = default;
Expr::~Expr() = default;

Expr Expr::integer(std::uint64_t bits, int bytes, bool has_sign) {
  const Type narrow = has_sign ? s32 : u32;
  const Type wide = has_sign ? s64 : u64;
  return integer_literal(static_cast<std::int64_t>(bits), bytes == 8 ? wide : narrow);
}

Expr Expr::single(float value) {
  return real_literal(value, f32);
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
  return a.node().literal_type && known(a) ? 0 - a : typed_operation(Operator::negate, {a});
}

Expr operator~(const Expr& a) {
  return typed_operation(Operator::bit_not, {a});
}

Expr operator!(const Expr& a) {
  return operation(Operator::bit_not, pred, pred, {coerce(a, pred)});
}

Expr select(const Expr& condition, const Expr& if_true, const Expr& if_false) {
  return typed_operation(Operator::select, {coerce(condition, pred), if_true, if_false});
}

Expr ceil_div(const Expr& a, const Expr& b) {
  return binary(Operator::ceil_div, a, b);
}

Expr assume_at_most(const Expr& value, std::uint64_t most) {
  if (!is_integer(value.type()) || known(value)) {
    return value;
  }
  ExprNode node = plain(value).node();
  node.range = {0, std::min<Whole>(node.range.most, most)};
  return share(std::move(node));
}

Expr symbol(std::string name) {
  return make_expr({Symbol{std::move(name)}, s64});
}

namespace math {

Expr fma(const Expr& a, const Expr& b, const Expr& c) {
  return typed_operation(Operator::fma, {a, b, c});
}

Expr abs(const Expr& a) {
  if (is_float(a.type())) {
    return typed_operation(Operator::abs, {a});
  }
  return in_cpp(a).node().range.least < 0 ? max(a, -a) : a;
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
