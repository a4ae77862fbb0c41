// The binary formats of the float types.
#pragma once

#include <algorithm>
#include <cstdint>

#include "warpsmith/support/type.hpp"

namespace warpsmith {

/// Every function ignores the bits above the format's width.
struct FloatFormat {
  using Bits = std::uint64_t;

  /// Which bit patterns are not finite numbers.
  enum class Specials : std::uint8_t {
    ieee,           ///< The greatest exponent is for infinities and NaNs.
    all_ones,       ///< There is no infinity, and a NaN has all its non-sign bits set.
    negative_zero,  ///< There is no infinity, and the only NaN has the bit pattern of -0.
    none,           ///< Every bit pattern is a finite number.
    scale,          ///< There is no sign, zero or infinity, and the NaN has all its bits set.
  };

  unsigned exponent_bits;
  unsigned fraction_bits;
  Specials specials = Specials::ieee;

  friend constexpr bool operator==(const FloatFormat&, const FloatFormat&) = default;

  constexpr bool has_infinity() const { return specials == Specials::ieee; }
  constexpr bool is_fnuz() const { return specials == Specials::negative_zero; }
  constexpr bool is_scale() const { return specials == Specials::scale; }
  constexpr int width() const {
    return static_cast<int>(exponent_bits + fraction_bits) + (is_scale() ? 0 : 1);
  }
  constexpr int bias() const { return (1 << (exponent_bits - 1)) - (is_fnuz() ? 0 : 1); }

  constexpr Bits sign_bit() const { return Bits{1} << (exponent_bits + fraction_bits); }
  constexpr Bits least_normal() const { return Bits{1} << fraction_bits; }
  constexpr Bits one() const { return static_cast<Bits>(bias()) << fraction_bits; }
  constexpr Bits infinity() const { return sign_bit() - least_normal(); }
  constexpr Bits greatest() const {
    if (has_infinity()) {
      return infinity() - 1;
    }
    return (specials == Specials::none ? sign_bit() : canonical_nan()) - 1;
  }
  /// What an NVIDIA GPU gives for a NaN in every format except f64, or the NaN of a fnuz format.
  constexpr Bits canonical_nan() const { return is_fnuz() ? sign_bit() : sign_bit() - 1; }
  constexpr Bits quiet_bit() const { return least_normal() >> 1U; }

  constexpr Bits magnitude(Bits bits) const { return bits & (sign_bit() - 1); }
  constexpr Bits sign(Bits bits) const { return is_scale() ? 0 : bits & sign_bit(); }
  constexpr bool is_nan(Bits bits) const {
    if (has_infinity()) {
      return magnitude(bits) > infinity();
    }
    return is_fnuz() ? sign(bits) != 0 && magnitude(bits) == 0 : magnitude(bits) > greatest();
  }
  /// A subnormal number becomes a zero of its sign.
  constexpr Bits flushed(Bits bits) const {
    return magnitude(bits) < least_normal() ? sign(bits) : bits;
  }
  /// Returns an integer that sorts in the same order as the float's value. Both zeros give 0.
  constexpr std::int64_t rank(Bits bits) const {
    const auto distance = static_cast<std::int64_t>(magnitude(bits));
    return sign(bits) != 0 ? -distance : distance;
  }

  /// A finite number's magnitude is `significand * 2^exponent`.
  struct Scaled {
    Bits significand;
    int exponent;
  };

  constexpr Scaled unpack(Bits bits) const {
    const auto field = static_cast<int>(magnitude(bits) >> fraction_bits);
    if (is_scale()) {
      return {1, field - bias()};
    }
    const Bits fraction = bits & (least_normal() - 1);
    return {field == 0 ? fraction : fraction | least_normal(),
            std::max(field, 1) - bias() - static_cast<int>(fraction_bits)};
  }

  double value(Bits bits) const;
  double largest() const { return value(greatest()); }
  /// See `encode_float`.
  Bits nearest(double number) const;
};

inline constexpr FloatFormat e2m1_format = {2, 1, FloatFormat::Specials::none};
inline constexpr FloatFormat e2m3_format = {2, 3, FloatFormat::Specials::none};
inline constexpr FloatFormat e3m2_format = {3, 2, FloatFormat::Specials::none};
inline constexpr FloatFormat ue8m0_format = {8, 0, FloatFormat::Specials::scale};
/// A ue4m3 scale is an e4m3 whose sign bit is clear.
inline constexpr FloatFormat e4m3_format = {4, 3, FloatFormat::Specials::all_ones};
inline constexpr FloatFormat e5m2_format = {5, 2};
inline constexpr FloatFormat e4m3fnuz_format = {4, 3, FloatFormat::Specials::negative_zero};
inline constexpr FloatFormat e5m2fnuz_format = {5, 2, FloatFormat::Specials::negative_zero};
inline constexpr FloatFormat f16_format = {5, 10};
inline constexpr FloatFormat bf16_format = {8, 7};
inline constexpr FloatFormat tf32_format = {8, 10};
inline constexpr FloatFormat f32_format = {8, 23};
inline constexpr FloatFormat f64_format = {11, 52};

constexpr bool is_pair(Type type) {
  return type == f16x2 || type == bf16x2;
}

/// The format of a float type, or of each half of a pair. Any other type is read as an f32.
constexpr FloatFormat format_of(Type type) {
  switch (type) {
    case e2m1:
      return e2m1_format;
    case e2m3:
      return e2m3_format;
    case e3m2:
      return e3m2_format;
    case ue8m0:
      return ue8m0_format;
    case e4m3:
      return e4m3_format;
    case e5m2:
      return e5m2_format;
    case e4m3fnuz:
      return e4m3fnuz_format;
    case e5m2fnuz:
      return e5m2fnuz_format;
    case f16:
    case f16x2:
      return f16_format;
    case bf16:
    case bf16x2:
      return bf16_format;
    case f64:
      return f64_format;
    default:
      return f32_format;
  }
}

}  // namespace warpsmith
