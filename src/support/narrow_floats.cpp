#include "support/narrow_floats.hpp"

#include <cmath>

namespace warpsmith {
namespace {

Expr bits_of_real(const Expr& real) {
  return cast(u32, cast(size_of(real.type()) == 4 ? b32 : b16, real));
}

Expr as_f16(const Expr& bits) {
  return cast(f32, cast(f16, cast(b16, bits)));
}

// Drops the low bits, to nearest with ties to even.
Expr rounded(const Expr& bits, int dropped) {
  return (bits + ((bits >> dropped) & 1) + ((1 << (dropped - 1)) - 1)) >> dropped;
}

Expr is_nan(const Expr& real) {
  return operation(Operator::not_equal, pred, f32, {real, real});
}

// An e5m2 is the top of an f16. An e4m3 fits in one too, with a bias that is 8 less.
Expr from_fp8(const Expr& value) {
  const Expr bits = cast(u32, cast(b8, value));
  if (value.type() == e5m2) {
    return as_f16(bits << 8);
  }
  const Expr magnitude = bits & 0x7F;
  return as_f16(select(magnitude == 0x7F, 0x7FFF, (bits & 0x80) << 8 | magnitude << 7)) * 256;
}

// Adding a number whose last place is the least subnormal rounds a small value to a count of those.
Expr to_fp8(Type type, const Expr& value) {
  const int fraction_bits = type == e4m3 ? 3 : 2;
  const int bias = type == e4m3 ? 7 : 15;
  const Expr magnitude = min(math::abs(value), type == e4m3 ? 448 : largest_e5m2);
  const Expr normal =
      rounded(bits_of_real(magnitude), 23 - fraction_bits) - ((127 - bias) << fraction_bits);
  const Expr subnormal = bits_of_real(magnitude + std::ldexp(1, 24 - bias - fraction_bits)) & 0xFF;
  const Expr sign = bits_of_real(value) >> 24 & 0x80;
  const Expr finite = select(magnitude < std::ldexp(1, 1 - bias), subnormal, normal) | sign;
  return cast(type, cast(b8, select(is_nan(value), 0x7F, finite)));
}

}  // namespace

Expr through_f32(const Operation& narrow, Type result) {
  std::vector<Expr> operands = narrow.operands;
  for (Expr& operand : operands) {
    operand = cast(f32, operand);
  }
  return cast(result, operation(narrow.op, result == pred ? pred : f32, f32, operands));
}

Expr cast_by_bits(Type to, const Expr& value) {
  if (to == bf16) {
    return cast(bf16, cast(b16, select(is_nan(value), 0x7FFF, rounded(bits_of_real(value), 16))));
  }
  if (value.type() == bf16) {
    return cast(f32, cast(b32, bits_of_real(value) << 16));
  }
  return to == f32 ? from_fp8(value) : to_fp8(to, value);
}

}  // namespace warpsmith
