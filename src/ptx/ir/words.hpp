// How PTX spells state spaces, linkage and the components of vectors.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "warpsmith/support/value.hpp"

namespace warpsmith::ptx {

inline constexpr std::array<std::string_view, 6> space_names = {"generic", "global", "shared",
                                                                "local",   "const",  "param"};

constexpr std::string_view space_name(Space space) {
  return space_names.at(static_cast<std::size_t>(space));
}

/// Takes a modifier without its dot, with or without a sub-qualifier: `shared::cta` is `shared`.
constexpr std::optional<Space> space_named(std::string_view name) {
  name = name.substr(0, name.find("::"));
  for (std::size_t i = 1; i < space_names.size(); ++i) {
    if (space_names.at(i) == name) {
      return static_cast<Space>(i);
    }
  }
  return std::nullopt;
}

constexpr bool is_linkage(std::string_view word) {
  return word == ".visible" || word == ".extern" || word == ".weak" || word == ".common";
}

/// Returns 0 for `.x` or `.r`, 1 for `.y` or `.g`, and so on.
constexpr std::optional<std::size_t> component_index(std::string_view word) {
  const std::size_t at =
      word.size() == 2 ? std::string_view("xyzwrgba").find(word[1]) : std::string_view::npos;
  return at == std::string_view::npos ? std::nullopt : std::optional(at % 4);
}

}  // namespace warpsmith::ptx
