#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "warpsmith/support/value.hpp"

namespace warpsmith {

struct ExprNode;

/// A typed expression. Operators only build the tree: `Builder::let` and `Builder::set` emit it,
/// in PTX or AMDGCN, and a `Signature` evaluates it on the host.
///
/// An operator widens a side only where no value can change, as the table in docs/values.md has it.
/// Anything else needs a `cast`. What is known folds. A mistake is reported where it is used.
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
/// To or from a `b` type of the same size, the bits are kept. A float of under 32 bits is converted
/// by way of f32.
Expr cast(Type type, const Expr& value);

/// An index as u64. Its sums and products are computed in 64 bits, and so do not wrap around.
Expr widen(const Expr& index);

/// Of an integer or a condition that is known as the kernel is built.
std::optional<std::int64_t> known(const Expr& value);

namespace math {

/// a * b + c, rounded once, in f32 or f64.
Expr fma(const Expr& a, const Expr& b, const Expr& c);
Expr abs(const Expr& a);

/// The hardware's approximations, in f32. Subnormal numbers may count as zero.
Expr sqrt(const Expr& a);
Expr rsqrt(const Expr& a);
Expr rcp(const Expr& a);
Expr exp2(const Expr& a);
Expr log2(const Expr& a);

}  // namespace math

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
