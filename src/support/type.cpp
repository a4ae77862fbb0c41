#include "warpsmith/support/type.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include <fmt/core.h>

#include "warpsmith/support/error.hpp"

namespace warpsmith {
namespace {

constexpr std::array<std::string_view, type_count + 4> type_names = {
    "pred", "b8",  "b16",   "b32",    "b64",  "b128", "u8",       "u16",
    "u32",  "u64", "s8",    "s16",    "s32",  "s64",  "f16",      "bf16",
    "f32",  "f64", "f16x2", "bf16x2", "e4m3", "e5m2", "e4m3fnuz", "e5m2fnuz"};

// Which patterns are no finite number.
enum class Specials : std::uint8_t {
  ieee,           // The greatest exponent is for infinities and NaNs.
  all_ones,       // The only NaN has every bit but the sign set.
  negative_zero,  // The only NaN is where -0 would be.
};

// A format narrower than a double.
struct FloatFormat {
  unsigned exponent_bits;
  unsigned fraction_bits;
  Specials specials = Specials::ieee;

  bool has_infinity() const { return specials == Specials::ieee; }
  bool is_fnuz() const { return specials == Specials::negative_zero; }
  int bias() const { return (1 << (exponent_bits - 1)) - (is_fnuz() ? 0 : 1); }
  std::uint64_t sign_bit() const { return std::uint64_t{1} << (exponent_bits + fraction_bits); }
  std::uint64_t implicit_one() const { return std::uint64_t{1} << fraction_bits; }
  std::uint64_t infinity() const { return sign_bit() - implicit_one(); }
  std::uint64_t greatest() const {
    return has_infinity() ? infinity() - 1 : sign_bit() - (is_fnuz() ? 1 : 2);
  }
};

FloatFormat format_of(Type type) {
  switch (type) {
    case e4m3:
      return {4, 3, Specials::all_ones};
    case e5m2:
      return {5, 2};
    case e4m3fnuz:
      return {4, 3, Specials::negative_zero};
    case e5m2fnuz:
      return {5, 2, Specials::negative_zero};
    case f16:
      return {5, 10};
    case bf16:
      return {8, 7};
    case f32:
      return {8, 23};
    default:
      throw Error(FindingKind::type,
                  fmt::format("{} is not the type of one float", to_string(type)));
  }
}

double power_of_two(int exponent) {
  return std::bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52U);
}

double decode_magnitude(FloatFormat format, std::uint64_t bits) {
  if (bits > format.greatest()) {
    return bits == format.infinity() ? std::numeric_limits<double>::infinity()
                                     : std::numeric_limits<double>::quiet_NaN();
  }
  const int field = static_cast<int>(bits >> format.fraction_bits);
  const std::uint64_t fraction = bits & (format.implicit_one() - 1);
  const std::uint64_t significand = field == 0 ? fraction : fraction | format.implicit_one();
  const int exponent = std::max(field, 1) - format.bias() - static_cast<int>(format.fraction_bits);
  return static_cast<double>(significand) * power_of_two(exponent);
}

std::uint64_t encode_magnitude(FloatFormat format, double magnitude) {
  const int own_exponent = static_cast<int>(std::bit_cast<std::uint64_t>(magnitude) >> 52U) - 1023;
  if (!format.has_infinity() && magnitude >= decode_magnitude(format, format.greatest())) {
    return format.greatest();
  }
  if (format.has_infinity() && own_exponent > format.bias()) {
    return format.infinity();
  }
  const int exponent = std::max(own_exponent, 1 - format.bias());
  const double units = magnitude * power_of_two(static_cast<int>(format.fraction_bits) - exponent);
  // The implicit one, and a carry out of the rounding, both add to the exponent field.
  const auto field = static_cast<std::uint64_t>(exponent + format.bias() - 1);
  return (field << format.fraction_bits) + static_cast<std::uint64_t>(std::llrint(units));
}

}  // namespace

std::string_view to_string(Type type) {
  return type_names.at(static_cast<std::size_t>(type));
}

std::optional<Type> type_named(std::string_view name) {
  const std::optional<Type> type = element_type_named(name);
  return type < Type{type_count} ? type : std::nullopt;
}

std::optional<Type> element_type_named(std::string_view name) {
  const auto* found = std::ranges::find(type_names, name);
  if (found == type_names.end()) {
    return std::nullopt;
  }
  return static_cast<Type>(found - type_names.begin());
}

double decode_float(Type type, std::uint64_t bits) {
  if (type == f64) {
    return std::bit_cast<double>(bits);
  }
  const FloatFormat format = format_of(type);
  if (format.is_fnuz() && (bits & 0xFFU) == format.sign_bit()) {
    return std::numeric_limits<double>::quiet_NaN();
  }
  const double magnitude = decode_magnitude(format, bits & (format.sign_bit() - 1));
  return (bits & format.sign_bit()) != 0 ? -magnitude : magnitude;
}

std::uint64_t encode_float(Type type, double value) {
  if (type == f64) {
    return std::isnan(value) ? ~std::uint64_t{0} >> 1U : std::bit_cast<std::uint64_t>(value);
  }
  const FloatFormat format = format_of(type);
  if (std::isnan(value)) {
    return format.is_fnuz() ? format.sign_bit() : format.sign_bit() - 1;
  }
  const std::uint64_t magnitude = encode_magnitude(format, std::abs(value));
  const bool has_sign = std::signbit(value) && (magnitude != 0 || !format.is_fnuz());
  return (has_sign ? format.sign_bit() : 0) | magnitude;
}

}  // namespace warpsmith
