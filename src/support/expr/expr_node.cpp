#include "support/expr/expr_node.hpp"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include <fmt/core.h>

#include "support/expr/constants.hpp"
#include "support/expr/widen.hpp"
#include "support/register_types.hpp"

namespace warpsmith {
namespace {

// Destroying a node also destroys its operands. They are queued instead of destroyed recursively,
// so that a long chain cannot overflow the stack.
void destroy(const ExprNode* node) {
  thread_local std::vector<const ExprNode*>* waiting = nullptr;
  if (waiting != nullptr) {
    waiting->push_back(node);
    return;
  }
  std::vector<const ExprNode*> own;
  waiting = &own;
  delete node;
  while (!own.empty()) {
    const ExprNode* next = own.back();
    own.pop_back();
    delete next;
  }
  waiting = nullptr;
}

Range range_of(const ExprNode& node) {
  if (const auto* integer = node.as<std::int64_t>()) {
    const Whole value =
        is_signed(node.type) ? static_cast<Whole>(*integer) : static_cast<Whole>(*bits_of(node));
    return {value, value};
  }
  const auto* inner = node.as<Operation>();
  if (inner == nullptr || !is_integer_or_bits(inner->operand_type)) {
    return range_of(node.type);
  }
  return range_in(node.type, exact_range(*inner));
}

}  // namespace

Expr share(ExprNode node) {
  return Expr(std::shared_ptr<const ExprNode>(new ExprNode(std::move(node)), destroy));
}

Expr make_expr(ExprNode node) {
  node.range = range_of(node);
  node.has_symbol = node.as<Symbol>() != nullptr;
  if (const auto* inner = node.as<Operation>()) {
    node.wrap = wrap_of(*inner);
    for (const Expr& operand : inner->operands) {
      node.has_symbol = node.has_symbol || operand.node().has_symbol;
      node.terms = std::min(node.terms + operand.node().terms, 1U << 30U);
    }
  }
  return share(std::move(node));
}

Expr mistake(std::string message) {
  return make_expr({Mistake{std::move(message)}, b32});
}

bool is_mistake(const Expr& value) {
  return value.node().as<Mistake>() != nullptr;
}

Expr operation(Operator op, Type result, Type operand_type, std::vector<Expr> operands) {
  if (const auto wrong = std::ranges::find_if(operands, is_mistake); wrong != operands.end()) {
    return *wrong;
  }
  Operation whole = {op, operand_type, std::move(operands)};
  const std::optional<Expr> simpler = folded(whole, result);
  return simpler ? *simpler : make_expr({std::move(whole), result});
}

std::vector<const Expr*> post_order(const Expr& root,
                                    const std::function<bool(const ExprNode&)>& wanted) {
  std::vector<const Expr*> order;
  std::unordered_set<const ExprNode*> seen;
  std::vector<std::pair<const Expr*, std::size_t>> open;
  const auto enter = [&](const Expr& expr) {
    if ((!wanted || wanted(expr.node())) && seen.insert(&expr.node()).second) {
      open.emplace_back(&expr, 0);
    }
  };
  enter(root);
  while (!open.empty()) {
    auto& [expr, next] = open.back();
    const auto* inner = expr->node().as<Operation>();
    if (inner != nullptr && next < inner->operands.size()) {
      enter(inner->operands[next++]);
    } else {
      order.push_back(expr);
      open.pop_back();
    }
  }
  return order;
}

void require_device_value(const ExprNode& node, Location where) {
  if (const auto* wrong = node.as<Mistake>()) {
    throw Error(FindingKind::type, wrong->message, where);
  }
  if (const auto* named = node.as<Symbol>()) {
    throw Error(FindingKind::type,
                fmt::format("the symbol {} has a value only on the host; pass it as a kernel "
                            "parameter, or with a tile::Builder, use view.sizes or k.value",
                            named->name),
                where);
  }
}

}  // namespace warpsmith
