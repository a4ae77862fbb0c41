#pragma once

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

namespace warpsmith::amdgcn {

/// Returns an operator's precedence in GNU as, where `&` binds more tightly than `+`. Returns 0 if
/// `spelling` is not an infix operator.
inline int precedence_of(std::string_view spelling) {
  using Level = std::pair<std::string_view, int>;
  constexpr std::array<Level, 20> levels = {
      {{"+", 4},  {"-", 4},  {"*", 6},  {"/", 6},  {"%", 6},  {"<<", 6}, {">>", 6},
       {"|", 5},  {"^", 5},  {"&", 5},  {"!", 5},  {"<", 3},  {"<=", 3}, {">", 3},
       {">=", 3}, {"==", 3}, {"!=", 3}, {"<>", 3}, {"&&", 2}, {"||", 1}}};
  const auto* found = std::ranges::find(levels, spelling, &Level::first);
  return found == levels.end() ? 0 : found->second;
}

}  // namespace warpsmith::amdgcn
