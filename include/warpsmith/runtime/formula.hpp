// A signature's expressions, for a host that computes sizes itself, such as to allocate an output.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "warpsmith/support/expr.hpp"

namespace warpsmith {

using SymbolValues = std::map<std::string, std::int64_t>;

/// Its value in 64 bits. Throws if a symbol has no value, or it overflows or divides by zero.
std::int64_t evaluate(const Expr& expr, const SymbolValues& symbols);

/// An expression as a tree, for a host whose sizes are no plain numbers. It is an integer, a
/// symbol, or an operator with its operands.
struct SizeFormula {
  std::optional<std::int64_t> integer = {};
  /// A symbol's name, a binary operator of C, "min", "max", "ceil_div" or "select".
  std::string name = {};
  std::vector<SizeFormula> operands = {};
};

/// Throws for anything but symbols, integers and their operators.
SizeFormula formula_of(const Expr& expr);

}  // namespace warpsmith
