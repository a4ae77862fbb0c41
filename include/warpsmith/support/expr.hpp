#pragma once

#include <concepts>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>

#include "warpsmith/support/value.hpp"

namespace warpsmith {

struct ExprNode;

/// A typed expression. Operators only build the tree: `Builder::let` and `Builder::set` emit it,
/// in PTX or AMDGCN, and a `Signature` evaluates it on the host.
///
/// An operator computes the same result as in C++, or else requires a `cast`; docs/values.md has
/// the rules. Constants are folded. A type error is reported where the expression is used.
class Expr {
 public:
  Expr(Reg reg);
  Expr(Negated negated);
  Expr(Builtin builtin);
  Expr(Variable variable);
  Expr(double value);
  template <std::same_as<float> T>
  Expr(T value) : Expr(single(value)) {}
  template <std::integral T>
    requires(sizeof(T) <= sizeof(std::int64_t))
  Expr(T value)
      : Expr(integer(static_cast<std::uint64_t>(value), sizeof(T),
                     std::is_signed_v<decltype(+value)>)) {}
  explicit Expr(std::shared_ptr<const ExprNode> node);

  // Out of line, so that a kernel's source does not inline a reference count at every operator.
  Expr(const Expr& other) noexcept;
  Expr& operator=(const Expr& other) noexcept;
  ~Expr();

  /// The type of the register that `let` would create. An `int` literal is u32 unless it is
  /// negative, and a `double` literal is f32 unless it is out of range.
  Type type() const;
  const ExprNode& node() const { return *node_; }

 private:
  static Expr integer(std::uint64_t bits, int bytes, bool has_sign);
  static Expr single(float value);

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

/// Converts the value, rounding to nearest for a float result and toward zero for an integer
/// result. A cast to or from a `b` type of the same size keeps the bits. Floats narrower than 32
/// bits are converted through f32. A float that is cast to a pair fills both halves.
Expr cast(Type type, const Expr& value);

/// Makes an f16x2 or a bf16x2 from two numbers, each converted as by `cast`. `low` is the one that
/// comes first in memory. Arithmetic on a pair applies to each half.
Expr pack(Type type, const Expr& low, const Expr& high);
Expr low_half(const Expr& pair);
Expr high_half(const Expr& pair);

/// Returns the index as a u64. Every operator in it is recomputed in 64 bits, so none wraps around
/// at 32 bits.
Expr widen(const Expr& index);

/// Promises that an integer is from 0 to `most`, and emits nothing. `ceil_div`, `for_` and `widen`
/// then leave out the instructions that only a larger value needs.
Expr assume_at_most(const Expr& value, std::uint64_t most);

/// Returns the value of an integer or a predicate that is constant when the kernel is built. A u64
/// is returned with the same bits.
std::optional<std::int64_t> known(const Expr& value);

namespace math {

/// a * b + c, rounded once, in f32, f64, f16x2 or bf16x2.
Expr fma(const Expr& a, const Expr& b, const Expr& c);
Expr abs(const Expr& a);

/// The hardware's approximations, in f32. Subnormal numbers may count as zero.
Expr sqrt(const Expr& a);
Expr rsqrt(const Expr& a);
Expr rcp(const Expr& a);
Expr exp2(const Expr& a);
Expr log2(const Expr& a);

}  // namespace math

/// The quotient of two integers, rounded toward plus infinity.
Expr ceil_div(const Expr& a, const Expr& b);

/// The same for host integers. Throws if `a / b` is undefined, or would convert a negative number
/// to an unsigned type.
template <std::integral A, std::integral B>
constexpr auto ceil_div(A a, B b) {
  using Result = decltype(a / b);
  const auto dividend = static_cast<Result>(a);
  const auto divisor = static_cast<Result>(b);
  const bool loses_sign = (a > 0) != (dividend > 0) || (b > 0) != (divisor > 0);
  const bool overflows = std::is_signed_v<Result> && divisor == static_cast<Result>(-1) &&
                         dividend == std::numeric_limits<Result>::min();
  if (divisor == 0 || loses_sign || overflows) {
    throw Error(FindingKind::argument, "ceil_div(" + std::to_string(a) + ", " + std::to_string(b) +
                                           ") has no value in the type of its operands");
  }
  const Result rest = dividend % divisor;
  return dividend / divisor + (rest != 0 && (rest > 0) == (divisor > 0) ? 1 : 0);
}

/// A size that a `Signature` binds from the tensors of each launch. Its type is s64.
Expr symbol(std::string name);

/// Formats the expression in C++ syntax. In a very long expression, each shared subexpression is
/// given a name and printed only once.
std::string to_string(const Expr& expr);

}  // namespace warpsmith
