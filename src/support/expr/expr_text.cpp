// Formats an expression in C++ syntax.
#include <array>
#include <unordered_map>

#include <fmt/core.h>

#include "support/expr/expr_node.hpp"

namespace warpsmith {
namespace {

bool is_function(Operator op) {
  return op == Operator::min || op == Operator::max || op >= Operator::select;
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

std::string leaf_text(const ExprNode& node) {
  if (const auto* integer = node.as<std::int64_t>()) {
    if (is_pair(node.type)) {
      const FloatFormat half = format_of(node.type);
      const auto bits = static_cast<std::uint64_t>(*integer);
      return fmt::format("pack({}, {:#}, {:#})", to_string(node.type), half.value(bits),
                         half.value(bits >> 16U));
    }
    return node.type == u64 ? std::to_string(static_cast<std::uint64_t>(*integer))
                            : std::to_string(*integer);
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
  if (const auto* wrong = node.as<Mistake>()) {
    return fmt::format("<{}>", wrong->message);
  }
  return fmt::format("<{} {}>", to_string(node.type),
                     node.as<Reg>() != nullptr ? "register" : "address");
}

// Returns the text that precedes an operand: an operator, a comma, or the start of a call.
std::string text_before(const Operation& node, Type type, std::size_t operand) {
  if (node.op == Operator::cast) {
    return fmt::format("cast({}, ", to_string(type));
  }
  if (node.op == Operator::pack && operand == 0) {
    return fmt::format("pack({}, ", to_string(type));
  }
  if (is_function(node.op)) {
    return operand == 0 ? fmt::format("{}(", spelling(node.op)) : ", ";
  }
  if (node.operands.size() == 1) {
    return std::string(spelling_for(node));
  }
  return operand == 0 ? "" : fmt::format(" {} ", spelling_for(node));
}

class Speller {
 public:
  std::string whole(const Expr& expr) {
    const std::vector<const ExprNode*> named = expr.node().terms > most_spelled_nodes
                                                   ? name_shared_parts(expr)
                                                   : std::vector<const ExprNode*>();
    spell(expr.node());
    for (const ExprNode* part : named) {
      text_ += fmt::format("{} ${} = ", part == named.front() ? " where" : ",", names_.at(part));
      spell(*part);
    }
    return std::move(text_);
  }

 private:
  struct Open {
    const ExprNode* node;
    bool needs_closing;
    std::size_t next = 0;
  };

  std::vector<const ExprNode*> name_shared_parts(const Expr& expr) {
    const auto is_operation = [](const ExprNode& node) {
      return node.as<Operation>() != nullptr;
    };
    std::vector<const ExprNode*> named;
    std::unordered_map<const ExprNode*, int> uses;
    for (const Expr* part : post_order(expr, is_operation)) {
      for (const Expr& operand : part->node().as<Operation>()->operands) {
        if (is_operation(operand.node()) && ++uses[&operand.node()] == 2) {
          named.push_back(&operand.node());
          names_[&operand.node()] = named.size();
        }
      }
    }
    return named;
  }

  void begin(const ExprNode& node, bool is_beside_operator) {
    const auto* inner = node.as<Operation>();
    if (inner == nullptr) {
      text_ += leaf_text(node);
      return;
    }
    const bool is_call = is_function(inner->op);
    const bool is_bracketed = is_beside_operator && !is_call && inner->operands.size() == 2;
    text_ += is_bracketed ? "(" : "";
    open_.push_back({&node, is_call || is_bracketed});
  }

  void spell(const ExprNode& root) {
    begin(root, false);
    while (!open_.empty()) {
      Open& top = open_.back();
      const Operation& inner = *top.node->as<Operation>();
      if (top.next == inner.operands.size()) {
        text_ += top.needs_closing ? ")" : "";
        open_.pop_back();
        continue;
      }
      text_ += text_before(inner, top.node->type, top.next);
      const ExprNode& operand = inner.operands[top.next++].node();
      if (const auto name = names_.find(&operand); name != names_.end()) {
        text_ += fmt::format("${}", name->second);
      } else {
        begin(operand, !is_function(inner.op));
      }
    }
  }

  std::string text_;
  std::vector<Open> open_;
  std::unordered_map<const ExprNode*, std::size_t> names_;
};

}  // namespace

std::string_view spelling(Operator op) {
  constexpr std::array<std::string_view, 33> spellings = {
      "+",    "-",    "*",        "/",    "%",        "min",      "max",  "&",     "|",
      "^",    "<<",   ">>",       "==",   "!=",       "<",        "<=",   ">",     ">=",
      "-",    "~",    "select",   "cast", "fma",      "abs",      "sqrt", "rsqrt", "rcp",
      "exp2", "log2", "ceil_div", "pack", "low_half", "high_half"};
  return spellings.at(static_cast<std::size_t>(op));
}

std::string to_string(const Expr& expr) {
  return Speller().whole(expr);
}

}  // namespace warpsmith
