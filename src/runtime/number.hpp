// How a scalar argument becomes the bits of its declared type.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "warpsmith/runtime/kernel.hpp"

namespace warpsmith {

/// Empty if the type cannot hold the number, by the rule that `Number` states.
std::optional<std::uint64_t> number_bits(const Number& number, Type type);

/// "must be ..., but is ...", for a number that has no bits in the type.
std::string why_unfit(const Number& number, Type type);

std::string to_string(const Number& number);

}  // namespace warpsmith
