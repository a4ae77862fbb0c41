#include "warpsmith/runtime/formula.hpp"

#include <algorithm>
#include <iterator>

#include <fmt/core.h>

#include "runtime/binding/formulas.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith {
namespace {

SizeFormula tree_of(const Expr& expr) {
  const ExprNode& node = expr.node();
  if (const auto* integer = node.as<std::int64_t>()) {
    return {*integer};
  }
  if (const auto* named = node.as<Symbol>()) {
    return {.name = named->name};
  }
  const auto& operation = std::get<Operation>(node.value);
  SizeFormula formula;
  for (const Expr& operand : operation.operands) {
    formula.operands.push_back(tree_of(operand));
  }
  if (operation.op == Operator::negate) {
    formula.name = "-";
    formula.operands.insert(formula.operands.begin(), SizeFormula{0});
  } else if (operation.op == Operator::bit_not) {
    formula.name = "^";
    formula.operands.push_back({node.type == pred ? 1 : -1});
  } else {
    formula.name = operation.op == Operator::select ? "select" : spelling(operation.op);
  }
  return formula;
}

}  // namespace

std::int64_t evaluate(const Expr& expr, const SymbolValues& symbols) {
  Formulas formulas;
  const Slot result = formulas.add(expr);
  Formulas::Values values;
  for (const auto& [name, slot] : formulas.symbols()) {
    const auto found = symbols.find(name);
    if (found == symbols.end()) {
      throw Error(FindingKind::argument, fmt::format("nothing gives the size {}", name));
    }
    values[slot] = found->second;
  }
  formulas.evaluate(values);
  if (values[result] == Formulas::undefined) {
    throw Error(FindingKind::argument,
                fmt::format("{} overflows or divides by zero", to_string(expr)));
  }
  return values[result];
}

std::vector<std::string> size_symbols(const Signature& signature) {
  std::vector<TensorSpec> tensors = signature.tensors;
  std::ranges::stable_partition(
      tensors, [](const TensorSpec& tensor) { return tensor.direction != Direction::input; });
  std::vector<std::string> names;
  for (const TensorSpec& tensor : tensors) {
    for (const Expr& size : tensor.shape) {
      std::ranges::copy_if(symbols_in(size), std::back_inserter(names),
                           [&](const std::string& name) { return !contains(names, name); });
    }
  }
  return names;
}

SizeFormula formula_of(const Expr& expr) {
  Formulas().add(expr);  // Throws if the host cannot compute the expression.
  return tree_of(expr);
}

}  // namespace warpsmith
