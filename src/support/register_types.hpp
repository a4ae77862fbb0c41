// What the parsers and builders ask about the types of registers.
#pragma once

#include <optional>
#include <string_view>

#include "warpsmith/support/type.hpp"

namespace warpsmith {

constexpr bool is_integer_or_bits(Type type) {
  return is_integer(type) || is_bits(type);
}

/// Unlike `element_type_named`, this finds only the types that a register can have.
std::optional<Type> type_named(std::string_view name);

}  // namespace warpsmith
