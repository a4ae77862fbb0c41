#include "warpsmith/support/expr.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/core.h>

#include "support/bits.hpp"
#include "support/fold.hpp"

namespace warpsmith {
namespace {

Expr make(ExprNode node) {
  return Expr(std::make_shared<const ExprNode>(std::move(node)));
}

Expr mistake(std::string message) {
  return make({Mistake{std::move(message)}, b32});
}

Expr operation(Operator op, Type result, Type operand_type, std::vector<Expr> operands) {
  for (const Expr& operand : operands) {
    if (operand.node().as<Mistake>() != nullptr) {
      return operand;
    }
  }
  return make({Operation{op, operand_type, std::move(operands)}, result});
}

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
      return is_word || type == f32 || type == f64;
  }
}

Expr not_applicable(Operator op, Type type) {
  return mistake(fmt::format("'{}' does not apply to {}", spelling(op), to_string(type)));
}

Expr binary(Operator op, const Expr& a, const Expr& b) {
  const std::int64_t* left = integer_literal(a);
  const std::int64_t* right = integer_literal(b);
  if (left != nullptr && right != nullptr && !is_comparison(op)) {
    const std::optional<std::int64_t> folded = fold(op, *left, *right);
    return folded ? Expr(*folded)
                  : mistake(fmt::format("{} {} {} has no value", *left, spelling(op), *right));
  }
  const bool is_shift = op == Operator::shift_left || op == Operator::shift_right;
  const Type type = is_shift ? a.type() : common_type(a, b);
  if (!applies_to(op, type)) {
    return not_applicable(op, type);
  }
  const bool divides = op == Operator::divide || op == Operator::remainder;
  if (divides && !is_float(type) && right != nullptr && *right == 0) {
    return mistake("division by zero");
  }
  const Type amount_type = b.type() == s32 ? s32 : u32;
  return operation(op, is_comparison(op) ? pred : type, type,
                   {coerce(a, type), coerce(b, is_shift ? amount_type : type)});
}

Expr unary(Operator op, const Expr& a) {
  if (!applies_to(op, a.type())) {
    return not_applicable(op, a.type());
  }
  return operation(op, a.type(), a.type(), {a});
}

Expr coerce_literal(const Expr& literal, Type type) {
  const auto* integer = literal.node().as<std::int64_t>();
  if (type == f32 || type == f64) {
    const auto* real = literal.node().as<double>();
    return make({real != nullptr ? *real : static_cast<double>(*integer), type});
  }
  const bool fits =
      integer != nullptr &&
      (type == pred ? *integer == 0 || *integer == 1 : !is_float(type) && fits_in(*integer, type));
  if (!fits) {
    return mistake(fmt::format("{} is not a value of type {}{}", to_string(literal),
                               to_string(type), is_float(type) ? "; use cast()" : ""));
  }
  return make({*integer, type});
}

std::string operand_text(const Expr& expr) {
  const auto* inner = expr.node().as<Operation>();
  const bool is_infix = inner != nullptr && inner->operands.size() == 2 &&
                        inner->op != Operator::min && inner->op != Operator::max;
  return is_infix ? "(" + to_string(expr) + ")" : to_string(expr);
}

std::string_view spelling_for(const Operation& node) {
  if (node.operand_type != pred || node.op == Operator::bit_xor) {
    return spelling(node.op);
  }
  if (node.op == Operator::bit_not) {
    return "!";
  }
  return node.op == Operator::bit_and ? "&&" : "||";
}

std::string operation_text(const Operation& node, Type type) {
  const std::vector<Expr>& operands = node.operands;
  switch (node.op) {
    case Operator::cast:
      return fmt::format("cast({}, {})", to_string(type), to_string(operands[0]));
    case Operator::select:
      return fmt::format("select({}, {}, {})", to_string(operands[0]), to_string(operands[1]),
                         to_string(operands[2]));
    case Operator::min:
    case Operator::max:
      return fmt::format("{}({}, {})", spelling(node.op), to_string(operands[0]),
                         to_string(operands[1]));
    case Operator::negate:
    case Operator::bit_not:
      return fmt::format("{}{}", spelling_for(node), operand_text(operands[0]));
    default:
      return fmt::format("{} {} {}", operand_text(operands[0]), spelling_for(node),
                         operand_text(operands[1]));
  }
}

}  // namespace

std::string_view spelling(Operator op) {
  constexpr std::array<std::string_view, 22> spellings = {
      "+",  "-",  "*",  "/", "%",  "min", "max", "&", "|", "^",      "<<",
      ">>", "==", "!=", "<", "<=", ">",   ">=",  "-", "~", "select", "cast"};
  return spellings.at(static_cast<std::size_t>(op));
}

Type common_type(const Expr& a, const Expr& b) {
  if (a.node().is_literal && b.node().is_literal) {
    return std::max(a.type(), b.type());  // Wider, signed and float types come later in `Type`.
  }
  if (a.node().is_literal || b.node().is_literal) {
    return a.node().is_literal ? b.type() : a.type();
  }
  return is_bits(a.type()) && is_integer(b.type()) ? b.type() : a.type();
}

Expr coerce(const Expr& value, Type type) {
  if (value.node().is_literal) {
    return coerce_literal(value, type);
  }
  const Type own = value.type();
  const bool is_same_bits = size_of(own) == size_of(type) && is_integer_or_bits(own) &&
                            is_integer_or_bits(type) && (is_bits(own) || is_bits(type));
  if (own == type || is_same_bits || value.node().as<Mistake>() != nullptr) {
    return value;
  }
  if (type == pred) {
    return mistake(fmt::format("a condition must be a predicate, not {}; compare it, as in x != 0",
                               to_string(own)));
  }
  return mistake(fmt::format("{} is used where {} is expected; convert it with cast({}, ...)",
                             to_string(own), to_string(type), to_string(type)));
}

Expr::Expr(std::shared_ptr<const ExprNode> node) : node_(std::move(node)) {}
Expr::Expr(Reg reg) : Expr(make({reg, reg.type})) {}
Expr::Expr(Negated negated) : Expr(!Expr(negated.reg)) {}
Expr::Expr(Builtin builtin) : Expr(make({builtin, builtin.type})) {}
Expr::Expr(Variable variable) : Expr(make({variable, address_type(variable.space)})) {}
Expr::Expr(double value) : Expr(make({value, f32, true})) {}
Expr::Expr(const Expr& other) noexcept = default;
Expr& Expr::operator=(const Expr& other) noexcept = default;
Expr::~Expr() = default;

Expr Expr::integer(std::int64_t value) {
  const Type narrow = value < 0 ? s32 : u32;
  const Type wide = value < 0 ? s64 : u64;
  return make({value, fits_in(value, narrow) ? narrow : wide, true});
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
  if (size_of(type) < 2 || size_of(type) > 8) {
    return not_applicable(Operator::select, type);
  }
  return operation(Operator::select, type, type,
                   {coerce(condition, pred), coerce(if_true, type), coerce(if_false, type)});
}

Expr cast(Type type, const Expr& value) {
  if (value.node().is_literal) {
    const Expr constant = coerce(value, type);
    if (constant.node().as<Mistake>() == nullptr) {
      return constant;
    }
  }
  if (value.type() == type) {
    return coerce(value, type);
  }
  if (type == pred) {
    return value != 0;
  }
  if (value.type() == pred) {
    return cast(type, select(value, 1, 0));
  }
  return operation(Operator::cast, type, value.type(), {value});
}

Expr ceil_div(const Expr& a, const Expr& b) {
  return (a + (b - 1)) / b;
}

Expr symbol(std::string name) {
  return make({Symbol{std::move(name)}, s64});
}

std::string to_string(const Expr& expr) {
  const ExprNode& node = expr.node();
  if (const auto* integer = node.as<std::int64_t>()) {
    return std::to_string(*integer);
  }
  if (const auto* real = node.as<double>()) {
    return fmt::format("{:#}", *real);
  }
  if (const auto* builtin = node.as<Builtin>()) {
    return builtin->name;
  }
  if (const auto* named = node.as<Symbol>()) {
    return named->name;
  }
  if (const auto* inner = node.as<Operation>()) {
    return operation_text(*inner, node.type);
  }
  if (const auto* wrong = node.as<Mistake>()) {
    return fmt::format("<{}>", wrong->message);
  }
  return fmt::format("<{} {}>", to_string(node.type),
                     node.as<Reg>() != nullptr ? "register" : "address");
}

}  // namespace warpsmith
