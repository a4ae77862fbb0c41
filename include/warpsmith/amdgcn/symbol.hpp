// A module's symbols: where each lies, who sees it, and the data that it may name.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "warpsmith/amdgcn/operand.hpp"

namespace warpsmith::amdgcn {

enum class Linkage : std::uint8_t { local, global, weak };
enum class Visibility : std::uint8_t { default_, protected_, hidden, internal };

/// What is left out is as usual: a kernel is global and aligned to 256 in `.text`, a function is
/// local and aligned to 4 in `.text`, and data is local and aligned to 8 in `.rodata`.
struct Placement {
  std::string_view section = {};  ///< With any flags, as they follow `.section`.
  std::uint32_t alignment = 0;
  std::optional<Linkage> linkage = {};
  Visibility visibility = Visibility::default_;
};

/// Values of one type in a row: numbers, or addresses such as `Value("table+4")`.
struct Data {
  static Data zeros(std::uint64_t bytes) { return {u8, {0}, bytes}; }
  /// With a zero after the characters.
  static Data string(std::string_view characters);

  Type type;
  std::vector<Value> values;
  std::uint64_t repeats = 1;  ///< Over 1 only for a single integer.
};

}  // namespace warpsmith::amdgcn
