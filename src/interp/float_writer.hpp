// Rounds to the float formats without depending on the host's rounding mode.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "interp/bits.hpp"
#include "support/float_format.hpp"
#include "warpsmith/support/type.hpp"

namespace warpsmith::interp {

enum class Rounding : std::uint8_t { nearest_even, toward_zero, down, up };

/// `.sat`: clamps to [0, 1]. A NaN and -0 become +0.
inline double saturated(double value) {
  return value > 0 ? std::min(value, 1.0) : 0.0;
}

/// Makes the last bit of an inexact result odd, which prevents double rounding when it is narrowed
/// later. `result` must not be subnormal in `T`, and `error` is the exact value minus `result`.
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

/// Rounds results to a format, as an instruction's modifiers specify.
struct FloatWriter {
  FloatFormat format;
  Rounding rounding = Rounding::nearest_even;
  bool flushes = false;       ///< `.ftz`
  bool saturates = false;     ///< `.sat`
  bool rectifies = false;     ///< `.relu`
  bool stays_finite = false;  ///< `.satfinite`

  Bits write(double value) const;
  /// Rounds only once. Converting to a double first would round a large integer twice.
  Bits write_integer(bool is_negative, Bits magnitude) const;

 private:
  /// Returns the encoding of `significand * 2^exponent`, without the sign.
  Bits rounded(bool is_negative, Bits significand, int exponent) const;
};

}  // namespace warpsmith::interp
