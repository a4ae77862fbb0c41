#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <string>

#include "warpsmith/support/value.hpp"

namespace warpsmith {

struct ExprNode;

/// A typed expression. Operators only build the tree: `Builder::let` and `Builder::set` emit it,
/// one instruction for each operator, and a `Signature` evaluates it on the host.
///
/// Both sides of an operator must have the same type. A C++ number takes the type of the other
/// side if it fits, and a `b` type counts as the integer type beside it, or else as unsigned.
/// Anything else needs a `cast`. A mistake is reported where the expression is used.
class Expr {
 public:
  Expr(Reg reg);
  Expr(Negated negated);
  Expr(Builtin builtin);
  Expr(Variable variable);
  Expr(double value);
  template <std::integral T>
  Expr(T value) : Expr(integer(static_cast<std::int64_t>(value))) {}
  explicit Expr(std::shared_ptr<const ExprNode> node);

  // Out of line, so that a kernel's source does not inline a reference count at every operator.
  Expr(const Expr& other) noexcept;
  Expr& operator=(const Expr& other) noexcept;
  ~Expr();

  /// A bare C++ number is u32, s32 if negative, 64 bits wide if it must be, or f32.
  Type type() const;
  const ExprNode& node() const { return *node_; }

 private:
  static Expr integer(std::int64_t value);

  std::shared_ptr<const ExprNode> node_;
};

Expr operator+(const Expr& a, const Expr& b);
Expr operator-(const Expr& a, const Expr& b);
Expr operator*(const Expr& a, const Expr& b);
Expr operator/(const Expr& a, const Expr& b);
Expr operator%(const Expr& a, const Expr& b);
Expr operator&(const Expr& a, const Expr& b);
Expr operator|(const Expr& a, const Expr& b);
Expr operator^(const Expr& a, const Expr& b);
Expr operator<<(const Expr& a, const Expr& b);
Expr operator>>(const Expr& a, const Expr& b);
Expr operator==(const Expr& a, const Expr& b);
Expr operator!=(const Expr& a, const Expr& b);
Expr operator<(const Expr& a, const Expr& b);
Expr operator<=(const Expr& a, const Expr& b);
Expr operator>(const Expr& a, const Expr& b);
Expr operator>=(const Expr& a, const Expr& b);
/// Both sides are always evaluated.
Expr operator&&(const Expr& a, const Expr& b);
Expr operator||(const Expr& a, const Expr& b);
Expr operator-(const Expr& a);
Expr operator~(const Expr& a);
Expr operator!(const Expr& a);

Expr min(const Expr& a, const Expr& b);
Expr max(const Expr& a, const Expr& b);
Expr select(const Expr& condition, const Expr& if_true, const Expr& if_false);

/// Converts the value: to nearest when the result is a float, toward zero when it is an integer.
/// To or from a `b` type of the same size, the bits are kept.
Expr cast(Type type, const Expr& value);

/// `(a + (b - 1)) / b`.
Expr ceil_div(const Expr& a, const Expr& b);

template <std::integral A, std::integral B>
constexpr auto ceil_div(A a, B b) {
  return (a + (b - 1)) / b;
}

/// A size that a `Signature` binds from the tensors of each launch. Its type is s64.
Expr symbol(std::string name);

std::string to_string(const Expr& expr);

}  // namespace warpsmith
