#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>
#include <utility>

namespace warpsmith::amdgcn {

/// Returns an operator's precedence in GNU as, where `&` binds more tightly than `+`. Returns 0 if
/// `spelling` is not an infix operator.
inline int precedence_of(std::string_view spelling) {
  if (spelling.size() == 1) {
    static constexpr std::array<std::uint8_t, 256> levels = [] {
      std::array<std::uint8_t, 256> of_character = {};
      using Level = std::pair<std::string_view, std::uint8_t>;
      for (const auto& [members, level] :
           {Level("<>", 3), Level("+-", 4), Level("|^&!", 5), Level("*/%", 6)}) {
        for (const char c : members) {
          of_character.at(static_cast<unsigned char>(c)) = level;
        }
      }
      return of_character;
    }();
    return levels[static_cast<unsigned char>(spelling[0])];
  }
  using Level = std::pair<std::string_view, int>;
  constexpr std::array<Level, 9> levels = {{{"<<", 6},
                                            {">>", 6},
                                            {"<=", 3},
                                            {">=", 3},
                                            {"==", 3},
                                            {"!=", 3},
                                            {"<>", 3},
                                            {"&&", 2},
                                            {"||", 1}}};
  const auto* found = std::ranges::find(levels, spelling, &Level::first);
  return found == levels.end() ? 0 : found->second;
}

}  // namespace warpsmith::amdgcn
