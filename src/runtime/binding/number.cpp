#include "runtime/binding/number.hpp"

#include <bit>
#include <cmath>
#include <limits>

#include <fmt/core.h>

namespace warpsmith {
namespace {

bool survives(double given, double rounded) {
  return std::isinf(given) == std::isinf(rounded) && (given == 0) == (rounded == 0);
}

std::optional<std::uint64_t> float_bits(double real, Type type) {
  if (type == f32) {
    const auto single = static_cast<float>(real);
    return survives(real, single) ? std::optional(std::bit_cast<std::uint32_t>(single))
                                  : std::nullopt;
  }
  // A type that has no infinity saturates instead.
  const double greatest =
      decode_float(type, encode_float(type, std::numeric_limits<double>::infinity()));
  const std::uint64_t bits = encode_float(type, real);
  const bool is_lost = std::abs(real) > greatest || !survives(real, decode_float(type, bits));
  return is_lost ? std::nullopt : std::optional(bits);
}

}  // namespace

std::optional<std::uint64_t> number_bits(const Number& number, Type type) {
  if (is_float(type)) {
    const auto as_real = [](auto value) {
      return static_cast<double>(value);
    };
    return float_bits(std::visit(as_real, number.value), type);
  }
  if (const auto* integer = std::get_if<std::int64_t>(&number.value)) {
    return integer_bits(*integer, type);
  }
  const auto* large = std::get_if<std::uint64_t>(&number.value);
  return large != nullptr && (type == u64 || type == b64) ? std::optional(*large) : std::nullopt;
}

std::string why_unfit(const Number& number, Type type) {
  if (is_float(type)) {
    return fmt::format("must be within the range of {}, but is {}", to_string(type),
                       to_string(number));
  }
  return fmt::format("must be an integer that fits in {}, but is {}{}", to_string(type),
                     std::holds_alternative<double>(number.value) ? "the float " : "",
                     to_string(number));
}

std::string to_string(const Number& number) {
  return std::visit([](auto value) { return fmt::format("{}", value); }, number.value);
}

}  // namespace warpsmith
