#pragma once

#include <vector>

#include <nanobind/nanobind.h>

#include "warpsmith/support/expr.hpp"

namespace warpsmith::python {

/// Each size is a number, a symbol's name, or a tuple of an operator and its operands. Under
/// torch.compile sizes are symbolic, so Python has to do the arithmetic.
nanobind::tuple shape_formulas(const std::vector<Expr>& shape);

}  // namespace warpsmith::python
