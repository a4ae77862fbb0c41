#pragma once

#include <string>
#include <string_view>

#include "warpsmith/support/expr.hpp"

namespace warpsmith {

/// Reads a signature's expression as `to_string` writes it: integers, symbols, C's operators, and
/// `min`, `max`, `select`, `ceil_div` and `resident_clusters`. All of it is computed in s64.
Expr parse_expr(std::string_view text);

/// Returns text that `parse_expr` can read back. Throws if the formula cannot be written that way.
std::string stored_text(const Expr& formula);

/// Whether `parse_expr` would read the name as one symbol.
bool is_symbol_name(std::string_view name);

}  // namespace warpsmith
