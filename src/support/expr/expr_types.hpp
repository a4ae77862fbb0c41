// Literals, C++'s promotions, and the types that operators compute in. docs/values.md has the
// rules.
#pragma once

#include <cstdint>
#include <vector>

#include "support/expr/expr_node.hpp"

namespace warpsmith {

/// `type` is the literal's type in C++.
Expr integer_literal(std::int64_t value, Type type);
Expr real_literal(double value, Type type);

/// Whether the value is a literal or has a `Promotion`, and so takes its type from where it is
/// used.
bool is_adaptable(const Expr& value);
/// `plain` returns the value in its own `type()`, and `in_cpp` in the type that C++ gives it.
/// Neither result is adaptable.
Expr plain(const Expr& value);
Expr in_cpp(const Expr& value);

/// Returns the type that can hold both operands, or the type of `a` if there is none. A literal
/// takes the other operand's type.
Type common_type(const Expr& a, const Expr& b);

/// Builds an operation that the user wrote, converting its operands. Returns a `Mistake` if their
/// types are invalid.
Expr typed_operation(Operator op, const std::vector<Expr>& operands);

}  // namespace warpsmith
