#include "support/float_format.hpp"

#include <bit>
#include <cmath>
#include <limits>

#include <fmt/core.h>

#include "warpsmith/support/error.hpp"

namespace warpsmith {
namespace {

double power_of_two(int exponent) {
  return std::bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52U);
}

std::uint64_t nearest_magnitude(FloatFormat format, double magnitude) {
  const int own_exponent = static_cast<int>(std::bit_cast<std::uint64_t>(magnitude) >> 52U) - 1023;
  if (!format.has_infinity() && magnitude >= format.largest()) {
    return format.greatest();
  }
  if (format.has_infinity() && own_exponent > format.bias()) {
    return format.infinity();
  }
  if (format.is_scale()) {
    const int rounds_up = magnitude >= 1.5 * power_of_two(own_exponent) ? 1 : 0;
    return static_cast<std::uint64_t>(std::max(own_exponent + rounds_up + format.bias(), 0));
  }
  const int exponent = std::max(own_exponent, 1 - format.bias());
  const double units = magnitude * power_of_two(static_cast<int>(format.fraction_bits) - exponent);
  // The implicit one, and a carry out of the rounding, both add to the exponent field.
  const auto field = static_cast<std::uint64_t>(exponent + format.bias() - 1);
  return (field << format.fraction_bits) + static_cast<std::uint64_t>(std::llrint(units));
}

FloatFormat format_of_one_float(Type type) {
  if (!is_float(type) || is_pair(type)) {
    throw Error(FindingKind::type, fmt::format("{} is not a scalar float type", to_string(type)));
  }
  return format_of(type);
}

}  // namespace

double FloatFormat::value(Bits bits) const {
  if (fraction_bits == f64_format.fraction_bits) {
    return std::bit_cast<double>(bits);
  }
  if (is_nan(bits)) {
    return std::numeric_limits<double>::quiet_NaN();
  }
  const Scaled number = unpack(bits);
  const double size = magnitude(bits) > greatest()
                          ? std::numeric_limits<double>::infinity()
                          : static_cast<double>(number.significand) * power_of_two(number.exponent);
  return sign(bits) != 0 ? -size : size;
}

FloatFormat::Bits FloatFormat::nearest(double number) const {
  if (std::isnan(number)) {
    return canonical_nan();
  }
  if (*this == f64_format) {
    return std::bit_cast<Bits>(number);
  }
  const Bits size = nearest_magnitude(*this, std::abs(number));
  const bool has_sign = std::signbit(number) && !is_scale() && (size != 0 || !is_fnuz());
  return (has_sign ? sign_bit() : 0) | size;
}

double decode_float(Type type, std::uint64_t bits) {
  return format_of_one_float(type).value(bits);
}

std::uint64_t encode_float(Type type, double value) {
  return format_of_one_float(type).nearest(value);
}

}  // namespace warpsmith
