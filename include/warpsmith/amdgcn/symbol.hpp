// A module's symbols: their sections, their linkage and visibility, and their data.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "warpsmith/amdgcn/operand.hpp"

namespace warpsmith::amdgcn {

enum class Linkage : std::uint8_t { local, global, weak };
enum class Visibility : std::uint8_t { default_, protected_, hidden, internal };

/// Omitted members take their defaults. A kernel is global and aligned to 256 in `.text`, a
/// function is local and aligned to 4 in `.text`, and data is local and aligned to 8 in `.rodata`.
struct Placement {
  std::string_view section = {};  ///< The name and any flags, as written after `.section`.
  std::uint32_t alignment = 0;
  std::optional<Linkage> linkage = {};
  Visibility visibility = Visibility::default_;
};

/// Consecutive values of one type: numbers, or addresses such as `Value("table+4")`.
struct Data {
  static Data zeros(std::uint64_t bytes) { return {u8, {0}, bytes}; }
  /// The characters, followed by a terminating zero.
  static Data string(std::string_view characters);

  Type type;
  std::vector<Value> values;
  std::uint64_t repeats = 1;  ///< Only a single integer can be repeated.
};

}  // namespace warpsmith::amdgcn
