// An expression as C++ would spell it.
#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "support/expr_node.hpp"
#include "support/text.hpp"

namespace warpsmith {
namespace {

bool is_function(Operator op) {
  return op == Operator::min || op == Operator::max || op == Operator::select ||
         op >= Operator::fma;
}

std::string operand_text(const Expr& expr) {
  const auto* inner = expr.node().as<Operation>();
  const bool is_infix = inner != nullptr && inner->operands.size() == 2 && !is_function(inner->op);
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
  if (is_function(node.op)) {
    std::vector<std::string> texts(operands.size());
    std::ranges::transform(operands, texts.begin(), [](const Expr& e) { return to_string(e); });
    return fmt::format("{}({})", spelling(node.op), join(texts, ", "));
  }
  switch (node.op) {
    case Operator::cast:
      return fmt::format("cast({}, {})", to_string(type), to_string(operands[0]));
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
  constexpr std::array<std::string_view, 29> spellings = {
      "+",      "-",    "*",   "/",   "%",    "min",   "max", "&",    "|",   "^",
      "<<",     ">>",   "==",  "!=",  "<",    "<=",    ">",   ">=",   "-",   "~",
      "select", "cast", "fma", "abs", "sqrt", "rsqrt", "rcp", "exp2", "log2"};
  return spellings.at(static_cast<std::size_t>(op));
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
