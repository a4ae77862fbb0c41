#include "interp/float_writer.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace warpsmith::interp {
namespace {

bool points_away_from_zero(Rounding rounding, bool is_negative) {
  return rounding == (is_negative ? Rounding::down : Rounding::up);
}

// `significand / 2^count`, rounded. The significand is not zero.
Bits without_low_bits(Bits significand, int count, Rounding rounding, bool is_negative) {
  if (count <= 0) {
    return significand << -count;
  }
  // Only a double's 53-bit significand can lose this many bits, and then it is below one half.
  count = std::min(count, 63);
  const Bits kept = significand >> count;
  const Bits lost = significand & low_bits(count);
  if (rounding == Rounding::nearest_even) {
    const Bits half = Bits{1} << (count - 1);
    return lost + (kept & 1U) > half ? kept + 1 : kept;
  }
  return lost != 0 && points_away_from_zero(rounding, is_negative) ? kept + 1 : kept;
}

}  // namespace

Bits FloatWriter::rounded(bool is_negative, Bits significand, int exponent) const {
  if (significand == 0) {
    return 0;
  }
  const int least_exponent = 1 - format.bias();
  const int top = exponent + static_cast<int>(std::bit_width(significand)) - 1;
  // `.ftz` rounds as if the exponent were unbounded, and then flushes.
  const int leading = flushes ? top : std::max(top, least_exponent);
  const int excess = leading - static_cast<int>(format.fraction_bits) - exponent;
  const Bits units = without_low_bits(significand, excess, rounding, is_negative);
  if (leading < least_exponent) {
    const bool carries_to_normal =
        leading + 1 == least_exponent && units == 2 * format.least_normal();
    return carries_to_normal ? format.least_normal() : 0;
  }
  // The implicit one, and a carry out of the rounding, both add to the exponent field.
  const Bits bits = (static_cast<Bits>(leading - least_exponent) << format.fraction_bits) + units;
  if (bits <= format.greatest()) {
    return bits;
  }
  const bool overflows =
      rounding == Rounding::nearest_even || points_away_from_zero(rounding, is_negative);
  return overflows && !stays_finite ? format.infinity() : format.greatest();
}

Bits FloatWriter::write(double value) const {
  value = saturates ? saturated(value) : value;
  if (std::isnan(value)) {
    return format.canonical_nan();
  }
  const bool is_negative = std::signbit(value);
  if (is_negative && rectifies) {
    return 0;
  }
  const Bits sign = is_negative ? format.sign_bit() : 0;
  if (std::isinf(value)) {
    return sign | (stays_finite ? format.greatest() : format.infinity());
  }
  const FloatFormat::Scaled number = f64_format.unpack(std::bit_cast<Bits>(value));
  return sign | rounded(is_negative, number.significand, number.exponent);
}

Bits FloatWriter::write_integer(bool is_negative, Bits magnitude) const {
  if (saturates) {
    return is_negative || magnitude == 0 ? 0 : format.one();
  }
  return (is_negative ? format.sign_bit() : 0) | rounded(is_negative, magnitude, 0);
}

}  // namespace warpsmith::interp
