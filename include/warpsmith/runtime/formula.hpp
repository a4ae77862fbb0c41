// A signature's expressions, for a host that computes sizes itself, such as to allocate an output.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "warpsmith/support/expr.hpp"
#include "warpsmith/support/signature.hpp"

namespace warpsmith {

using SymbolValues = std::map<std::string, std::int64_t>;

/// Evaluates in 64 bits. Throws if a symbol has no value, and on overflow or division by zero.
std::int64_t evaluate(const Expr& expr, const SymbolValues& symbols);

/// The symbols that a signature's shapes use. Those of the tensors that the kernel writes come
/// first, so a GEMM's are in the order M, N, K.
std::vector<std::string> size_symbols(const Signature& signature);

/// An expression as a tree, for a host whose sizes are symbolic. Each node is an integer, a symbol,
/// or an operator with its operands.
struct SizeFormula {
  std::optional<std::int64_t> integer = {};
  /// A symbol's name, a binary operator of C, "min", "max", "ceil_div" or "select".
  std::string name = {};
  std::vector<SizeFormula> operands = {};
};

/// Throws for anything but symbols, integers and their operators.
SizeFormula formula_of(const Expr& expr);

}  // namespace warpsmith
