#include "warpsmith/support/traced_function.hpp"

#include <unordered_map>

#include <fmt/core.h>

#include "support/expr/constants.hpp"

namespace warpsmith {
namespace {

// No builder owns the placeholders, so using one outside the traced function is an error.
std::vector<Expr> placeholders_for(const std::vector<Type>& types) {
  std::vector<Expr> placeholders;
  placeholders.reserve(types.size());
  for (const Type type : types) {
    placeholders.emplace_back(Reg{{0, static_cast<std::uint32_t>(placeholders.size() + 1)}, type});
  }
  return placeholders;
}

std::string leaf_key(const Expr& leaf) {
  const ExprNode& node = leaf.node();
  if (const std::optional<std::uint64_t> bits = bits_of(node)) {
    return fmt::format("#{:x}", *bits);
  }
  const auto* reg = node.as<Reg>();
  return reg != nullptr ? fmt::format("%{}.{}", reg->id.owner, reg->id.index) : to_string(leaf);
}

}  // namespace

TracedFunction::TracedFunction(const std::function<Expr(const std::vector<Expr>&)>& function,
                               const std::vector<Type>& parameters, Type result)
    : placeholders_(placeholders_for(parameters)),
      result_(coerce(function(placeholders_), result)) {}

std::string TracedFunction::key() const {
  std::string key;
  std::unordered_map<const ExprNode*, std::size_t> numbers;
  for (const Expr* part : post_order(result_)) {
    const ExprNode& node = part->node();
    key += key.empty() ? "" : ";";
    key += to_string(node.type);
    if (const auto* inner = node.as<Operation>()) {
      key += fmt::format(":{}:{}", spelling(inner->op), to_string(inner->operand_type));
      for (const Expr& operand : inner->operands) {
        key += fmt::format(",{}", numbers.at(&operand.node()));
      }
    } else {
      key += leaf_key(*part);
    }
    numbers.emplace(&node, numbers.size());
  }
  return key;
}

Expr TracedFunction::operator()(const std::vector<Expr>& arguments) const {
  if (arguments.size() != placeholders_.size()) {
    throw Error(FindingKind::operand,
                fmt::format("the function was traced with {} arguments, not {}",
                            placeholders_.size(), arguments.size()));
  }
  std::unordered_map<const ExprNode*, Expr> values;
  for (const Expr* part : post_order(result_)) {
    const ExprNode& node = part->node();
    const auto* reg = node.as<Reg>();
    Expr value = *part;
    if (const auto* inner = node.as<Operation>()) {
      std::vector<Expr> operands = inner->operands;
      for (Expr& operand : operands) {
        operand = values.at(&operand.node());
      }
      value = operation(inner->op, node.type, inner->operand_type, std::move(operands));
    } else if (reg != nullptr && reg->id.owner == 0 && reg->id.index - 1 < arguments.size()) {
      value = coerce(arguments[reg->id.index - 1], node.type);
    }
    values.emplace(&node, value);
  }
  return values.at(&result_.node());
}

}  // namespace warpsmith
