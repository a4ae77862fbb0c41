// C++'s numbers and promotions, and the types that operators work in. docs/values.md has the rules.
#pragma once

#include <cstdint>
#include <vector>

#include "support/expr/expr_node.hpp"

namespace warpsmith {

/// `type` is C++'s.
Expr integer_literal(std::int64_t value, Type type);
Expr real_literal(double value, Type type);

/// Whether it is a literal or has a `Promotion`, and so takes its type from where it is used.
bool is_adaptable(const Expr& value);
/// The value in its own `type()`, and in the one that C++ gives it. Neither is adaptable.
Expr plain(const Expr& value);
Expr in_cpp(const Expr& value);

/// The type that holds both, or else the first's. A literal takes the other side's.
Type common_type(const Expr& a, const Expr& b);

/// An operator as the user wrote it: this converts its operands, or finds the mistake.
Expr typed_operation(Operator op, const std::vector<Expr>& operands);

}  // namespace warpsmith
