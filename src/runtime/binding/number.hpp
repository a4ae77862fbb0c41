// How a scalar argument becomes the bits of its declared type.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "support/bits.hpp"
#include "warpsmith/runtime/kernel.hpp"

namespace warpsmith {

/// Returns nothing if the type cannot hold the number, by the rule documented at `Number`.
std::optional<std::uint64_t> number_bits(const Number& number, Type type);

/// The same for an integer, inline because a launch converts each of its sizes and strides.
inline std::optional<std::uint64_t> integer_bits(std::int64_t integer, Type type) {
  const bool fits = fits_in(integer, type) && (integer >= 0 || !is_unsigned(type));
  return fits ? std::optional<std::uint64_t>(integer) : std::nullopt;
}

/// Returns "must be ..., but is ..." for a number that the type cannot hold.
std::string why_unfit(const Number& number, Type type);

std::string to_string(const Number& number);

}  // namespace warpsmith
