#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <string_view>

namespace warpsmith {

/// Gives every character a set of classes, one bit for each, that a lexer tests with one load.
class CharacterTable {
 public:
  struct Group {
    std::string_view members;
    std::uint8_t classes;
  };

  constexpr CharacterTable(std::initializer_list<Group> groups) {
    for (const Group& group : groups) {
      for (const char c : group.members) {
        classes_.at(static_cast<unsigned char>(c)) |= group.classes;
      }
    }
  }

  constexpr bool is_in_any(char c, std::uint8_t classes) const {
    return (classes_[static_cast<unsigned char>(c)] & classes) != 0;
  }

 private:
  std::array<std::uint8_t, 256> classes_ = {};
};

}  // namespace warpsmith
