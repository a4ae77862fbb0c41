#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace warpsmith {

/// The type of a register, an expression or a tensor element. The `b` types are untyped bits.
enum class Type : std::uint8_t {
  pred,
  b8,
  b16,
  b32,
  b64,
  b128,
  u8,
  u16,
  u32,
  u64,
  s8,
  s16,
  s32,
  s64,
  f16,
  bf16,
  f32,
  f64,
  f16x2,
  bf16x2,
  e4m3,
  e5m2,
  // gfx942's 8-bit floats. Their exponent bias is one more than in e4m3 and e5m2, they have no
  // infinity, and the bit pattern of -0 is their only NaN.
  e4m3fnuz,
  e5m2fnuz,
  // The elements of the microscaling formats, with no infinity and no NaN. Each takes the low bits
  // of a byte.
  e2m1,
  e2m3,
  e3m2,
  // Their scale: a power of two from 2^-127 to 2^127, or a NaN. It has no sign and no zero.
  ue8m0,
};
using enum Type;

/// The number of types that PTX can name for a register. A narrower float is held in a b8.
inline constexpr int type_count = static_cast<int>(bf16x2) + 1;

constexpr bool is_bits(Type type) {
  return type >= b8 && type <= b128;
}

constexpr bool is_unsigned(Type type) {
  return type >= u8 && type <= u64;
}

constexpr bool is_signed(Type type) {
  return type >= s8 && type <= s64;
}

constexpr bool is_integer(Type type) {
  return is_unsigned(type) || is_signed(type);
}

constexpr bool is_float(Type type) {
  return type >= f16;
}

/// The size in bytes. A predicate cannot be stored in memory, so its size is 0.
constexpr int size_of(Type type) {
  switch (type) {
    case pred:
      return 0;
    case b8:
    case u8:
    case s8:
    case e4m3:
    case e5m2:
    case e4m3fnuz:
    case e5m2fnuz:
    case e2m1:
    case e2m3:
    case e3m2:
    case ue8m0:
      return 1;
    case b16:
    case u16:
    case s16:
    case f16:
    case bf16:
      return 2;
    case b64:
    case u64:
    case s64:
    case f64:
      return 8;
    case b128:
      return 16;
    default:
      return 4;
  }
}

std::string_view to_string(Type type);
std::optional<Type> element_type_named(std::string_view name);

/// Returns the value that `bits` encode. The type must be a scalar float, not a packed pair.
double decode_float(Type type, std::uint64_t bits);

/// Returns the bits of the nearest value, with ties to even. A type with no infinity saturates. A
/// NaN has every bit set except the sign, which in a type with no NaN is the greatest number. In a
/// fnuz type it has only the sign set. A ue8m0 ignores the sign, and rounds a tie up.
std::uint64_t encode_float(Type type, double value);

}  // namespace warpsmith
