#include "warpsmith/runtime/formula.hpp"

#include <fmt/core.h>

#include "runtime/binding/formulas.hpp"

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

SizeFormula formula_of(const Expr& expr) {
  Formulas().add(expr);  // Throws if the host cannot compute the expression.
  return tree_of(expr);
}

}  // namespace warpsmith
