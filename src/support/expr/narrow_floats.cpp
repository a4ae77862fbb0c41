#include "support/expr/narrow_floats.hpp"

#include <cmath>

namespace warpsmith {
namespace {

Expr bits_of_real(const Expr& real) {
  return cast(u32, cast(size_of(real.type()) == 4 ? b32 : b16, real));
}

Expr as_f16(const Expr& bits) {
  return cast(f32, cast(f16, cast(b16, bits)));
}

// Drops the low bits, rounding to nearest with ties to even.
Expr rounded(const Expr& bits, int dropped) {
  return (bits + ((bits >> dropped) & 1) + ((1 << (dropped - 1)) - 1)) >> dropped;
}

Expr is_nan(const Expr& real) {
  return operation(Operator::not_equal, pred, f32, {real, real});
}

Expr bits_of_byte(const Expr& value) {
  return cast(u32, cast(b8, value));
}

// An e5m2 is the high byte of an f16. The other formats also fit in an f16, but their exponent bias
// is less, so the result is scaled.
Expr from_ocp(const Expr& value) {
  const Expr bits = bits_of_byte(value);
  if (value.type() == e5m2) {
    return as_f16(bits << 8);
  }
  const FloatFormat format = format_of(value.type());
  const int sign_bit = static_cast<int>(format.sign_bit());
  const int spare_bits = static_cast<int>(f16_format.fraction_bits - format.fraction_bits);
  const Expr magnitude = bits & (sign_bit - 1);
  const Expr half = (bits & sign_bit) << (16 - format.width()) | magnitude << spare_bits;
  return as_f16(value.type() == e4m3 ? select(magnitude == 0x7F, 0x7FFF, half) : half) *
         (1 << (f16_format.bias() - format.bias()));
}

// A ue8m0 is the exponent field of an f32, in which the least of them is subnormal.
Expr from_ue8m0(const Expr& value) {
  const Expr bits = bits_of_byte(value);
  return cast(f32, cast(b32, select(bits == 0xFF, 0x7FFFFFFF, max(bits << 23, 0x400000))));
}

Expr to_ue8m0(const Expr& value) {
  const Expr magnitude = bits_of_real(value) & 0x7FFFFFFF;
  const Expr field = select(magnitude < 0x600000, 0, min((magnitude + 0x400000) >> 23, 0xFE));
  return cast(ue8m0, cast(b8, select(is_nan(value), 0xFF, field)));
}

// The exponent bias is one more than in the OCP format. The largest exponent of an e5m2fnuz is
// finite, but means infinity or NaN in an f16, so a large value is halved before it becomes an f16.
Expr from_fnuz(const Expr& value) {
  const Expr bits = bits_of_byte(value);
  const Expr is_a_nan = bits == 0x80;
  if (value.type() == e4m3fnuz) {
    return as_f16(select(is_a_nan, 0x7FFF, (bits & 0x80) << 8 | (bits & 0x7F) << 7)) * 128;
  }
  const Expr is_large = (bits & 0x40) != 0;
  const Expr half = select(is_a_nan, 0x7FFF, select(is_large, bits - 4, bits) << 8);
  return as_f16(half) * select(is_large, cast(f32, 1), cast(f32, 0.5));
}

// To round a subnormal result, this adds a number whose ulp is the smallest subnormal. The low bits
// of the sum are then the subnormal's encoding.
Expr to_byte_float(Type type, const Expr& value) {
  const FloatFormat format = format_of(type);
  const int fraction_bits = static_cast<int>(format.fraction_bits);
  const int bias = format.bias();
  const Expr magnitude = min(math::abs(value), format.largest());
  const Expr normal =
      rounded(bits_of_real(magnitude), 23 - fraction_bits) - ((127 - bias) << fraction_bits);
  const Expr subnormal = bits_of_real(magnitude + std::ldexp(1, 24 - bias - fraction_bits)) & 0xFF;
  const Expr sign =
      bits_of_real(value) >> (32 - format.width()) & static_cast<int>(format.sign_bit());
  const Expr size = select(magnitude < std::ldexp(1, 1 - bias), subnormal, normal);
  const Expr finite = is_fnuz(type) ? select(size == 0, 0, size | sign) : size | sign;
  const int nan = static_cast<int>(format.canonical_nan());
  return cast(type, cast(b8, select(is_nan(value), nan, finite)));
}

// The f32 result can be rounded to exactly halfway between two bf16 values, by losing low bits of
// `c`. It is then moved one step toward the exact sum, so that the next rounding goes the right
// way.
Expr fma_for_bf16(const Expr& a, const Expr& b, const Expr& c) {
  const Expr sum = math::fma(a, b, c);
  const Expr lost = math::fma(a, b, -sum) + c;
  const Expr bits = bits_of_real(sum);
  const Expr toward_exact = select((bits ^ bits_of_real(lost)) >> 31 == 0, bits + 1, bits - 1);
  return cast(f32, cast(b32, select((bits & 0xFFFF) == 0x8000 && lost != 0, toward_exact, bits)));
}

}  // namespace

Expr through_f32(const Operation& narrow, Type result) {
  std::vector<Expr> operands = narrow.operands;
  for (Expr& operand : operands) {
    operand = cast(f32, operand);
  }
  if (narrow.op == Operator::fma && result == bf16) {
    return cast(bf16, fma_for_bf16(operands[0], operands[1], operands[2]));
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
  if (to != f32) {
    return to == ue8m0 ? to_ue8m0(value) : to_byte_float(to, value);
  }
  if (value.type() == ue8m0) {
    return from_ue8m0(value);
  }
  return is_fnuz(value.type()) ? from_fnuz(value) : from_ocp(value);
}

}  // namespace warpsmith
