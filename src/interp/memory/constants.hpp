#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <span>

namespace warpsmith::interp {

/// A module's constant memory, which has gaps between its variables.
struct Constants {
  /// Null unless the range lies within one variable.
  std::byte* find(std::uint64_t offset, std::uint64_t size) const {
    const auto after = ends.upper_bound(offset);
    const bool fits = after != ends.begin() && offset + size <= std::prev(after)->second;
    return fits ? bytes.data() + offset : nullptr;
  }

  /// They lie in global memory, so that the host can copy to a variable.
  std::span<std::byte> bytes;
  std::map<std::uint64_t, std::uint64_t> ends;  ///< Of the variables, by their starts.
  std::uint64_t declared_bytes = 0;             ///< What they would take with no gaps.
};

}  // namespace warpsmith::interp
