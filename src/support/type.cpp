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

constexpr std::array<std::string_view, type_count + 2> type_names = {
    "pred", "b8",  "b16", "b32", "b64",  "b128", "u8",  "u16",   "u32",    "u64",  "s8",
    "s16",  "s32", "s64", "f16", "bf16", "f32",  "f64", "f16x2", "bf16x2", "e4m3", "e5m2"};

// A format narrower than a double.
struct FloatFormat {
  unsigned exponent_bits;
  unsigned fraction_bits;
  bool has_infinity = true;  // Without one, the only NaN has every bit set.

  int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  std::uint64_t sign_bit() const { return std::uint64_t{1} << (exponent_bits + fraction_bits); }
  std::uint64_t implicit_one() const { return std::uint64_t{1} << fraction_bits; }
  std::uint64_t infinity() const { return sign_bit() - implicit_one(); }
};

FloatFormat format_of(Type type) {
  switch (type) {
    case e4m3:
      return {4, 3, false};
    case e5m2:
      return {5, 2};
    case f16:
      return {5, 10};
    case bf16:
      return {8, 7};
    case f32:
      return {8, 23};
    default:
      throw Error("type", fmt::format("{} is not the type of one float", to_string(type)));
  }
}

double power_of_two(int exponent) {
  return std::bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52U);
}

double decode_magnitude(FloatFormat format, std::uint64_t bits) {
  if (format.has_infinity ? bits >= format.infinity() : bits == format.sign_bit() - 1) {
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
  constexpr double largest_e4m3 = 448;
  if (!format.has_infinity && magnitude >= largest_e4m3) {
    return format.sign_bit() - 2;
  }
  if (format.has_infinity && own_exponent > format.bias()) {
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
  const double magnitude = decode_magnitude(format, bits & (format.sign_bit() - 1));
  return (bits & format.sign_bit()) != 0 ? -magnitude : magnitude;
}

std::uint64_t encode_float(Type type, double value) {
  if (type == f64) {
    return std::isnan(value) ? ~std::uint64_t{0} >> 1U : std::bit_cast<std::uint64_t>(value);
  }
  const FloatFormat format = format_of(type);
  if (std::isnan(value)) {
    return format.sign_bit() - 1;
  }
  return (std::signbit(value) ? format.sign_bit() : 0) | encode_magnitude(format, std::abs(value));
}

}  // namespace warpsmith
