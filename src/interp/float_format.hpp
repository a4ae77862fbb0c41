// The float formats as bits, and rounding into them without the host's rounding mode.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "interp/bits.hpp"
#include "warpsmith/support/type.hpp"

namespace warpsmith::interp {

enum class Rounding : std::uint8_t { nearest_even, toward_zero, down, up };

/// Every function ignores the bits above the format's width.
struct FloatFormat {
  unsigned exponent_bits;
  unsigned fraction_bits;
  bool has_infinity = true;  ///< Without one, the only NaN has every bit set.

  constexpr int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  constexpr Bits sign_bit() const { return Bits{1} << (exponent_bits + fraction_bits); }
  constexpr Bits least_normal() const { return Bits{1} << fraction_bits; }
  constexpr Bits one() const { return static_cast<Bits>(bias()) << fraction_bits; }
  constexpr Bits infinity() const { return sign_bit() - least_normal(); }
  constexpr Bits greatest() const { return (has_infinity ? infinity() : canonical_nan()) - 1; }
  /// The NaN that the card gives in every format but f64.
  constexpr Bits canonical_nan() const { return sign_bit() - 1; }
  constexpr Bits quiet_bit() const { return least_normal() >> 1U; }

  constexpr Bits magnitude(Bits bits) const { return bits & (sign_bit() - 1); }
  constexpr Bits sign(Bits bits) const { return bits & sign_bit(); }
  constexpr bool is_nan(Bits bits) const {
    return magnitude(bits) > (has_infinity ? infinity() : greatest());
  }
  /// A subnormal number becomes a zero of its sign.
  constexpr Bits flushed(Bits bits) const {
    return magnitude(bits) < least_normal() ? sign(bits) : bits;
  }
  /// Orders numbers as their values do. Both zeros are 0.
  constexpr std::int64_t rank(Bits bits) const {
    const auto distance = static_cast<std::int64_t>(magnitude(bits));
    return sign(bits) != 0 ? -distance : distance;
  }

  double value(Bits bits) const;
};

inline constexpr FloatFormat e4m3_format = {4, 3, false};
inline constexpr FloatFormat e5m2_format = {5, 2};
inline constexpr FloatFormat f16_format = {5, 10};
inline constexpr FloatFormat bf16_format = {8, 7};
inline constexpr FloatFormat tf32_format = {8, 10};
inline constexpr FloatFormat f32_format = {8, 23};
inline constexpr FloatFormat f64_format = {11, 52};

/// The format of a float type, or of each half of a pair.
FloatFormat format_of(Type type);

/// `.sat`: clamps to [0, 1]. A NaN and -0 become +0.
inline double saturated(double value) {
  return value > 0 ? std::min(value, 1.0) : 0.0;
}

/// Gives an inexact result an odd last bit, so that rounding it again gives what one rounding
/// would. `result` is not subnormal in `T`, and `error` is what it lacks of the exact value.
template <class T>
T rounded_to_odd(T result, T error) {
  using Limits = std::numeric_limits<T>;
  if (!std::isfinite(result) || error == 0) {
    return result;
  }
  int exponent = 0;
  const T significand = std::ldexp(std::frexp(result, &exponent), Limits::digits);
  const bool is_odd = std::fmod(significand, 2) != 0;
  return is_odd ? result : std::nextafter(result, error * Limits::infinity());
}

/// Rounds results into a format, as an instruction's modifiers say.
struct FloatWriter {
  FloatFormat format;
  Rounding rounding = Rounding::nearest_even;
  bool flushes = false;       ///< `.ftz`
  bool saturates = false;     ///< `.sat`
  bool rectifies = false;     ///< `.relu`
  bool stays_finite = false;  ///< `.satfinite`

  Bits write(double value) const;
  /// Rounds once, though a double cannot hold every 64-bit integer.
  Bits write_integer(bool is_negative, Bits magnitude) const;

 private:
  /// The bits, without the sign, for `significand * 2^exponent`.
  Bits rounded(bool is_negative, Bits significand, int exponent) const;
};

}  // namespace warpsmith::interp
