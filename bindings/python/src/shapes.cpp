#include "shapes.hpp"

#include <nanobind/stl/string.h>

#include "warpsmith/runtime/formula.hpp"

namespace warpsmith::python {
namespace {

namespace nb = nanobind;

nb::object tree_of(const SizeFormula& formula) {
  if (formula.integer) {
    return nb::int_(*formula.integer);
  }
  if (formula.operands.empty()) {
    return nb::cast(formula.name);
  }
  nb::list parts;
  parts.append(formula.name);
  for (const SizeFormula& operand : formula.operands) {
    parts.append(tree_of(operand));
  }
  return nb::tuple(parts);
}

}  // namespace

nb::tuple shape_formulas(const std::vector<Expr>& shape) {
  nb::list sizes;
  for (const Expr& size : shape) {
    sizes.append(tree_of(formula_of(size)));
  }
  return nb::tuple(sizes);
}

}  // namespace warpsmith::python
