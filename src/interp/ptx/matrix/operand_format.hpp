// How the 16-byte units of a tensor core's operand hold its elements.
#pragma once

#include <cstdint>
#include <span>

#include "interp/matrix/fragment.hpp"

namespace warpsmith::interp {

/// Each line of an operand, a row of A or a column of B, has this many bytes along K.
inline constexpr std::uint32_t line_bytes = 32;

enum class Side : std::uint8_t { a, b };

struct OperandFormat {
  /// The number of elements in a unit, and in a line.
  unsigned per_unit() const { return is_padded ? unit_bytes : 8 * unit_bytes / bits_of(element); }
  unsigned depth() const { return line_bytes / unit_bytes * per_unit(); }

  /// The line and the place along K at which a unit starts. A K-major operand has each line's two
  /// units in turn. An MN-major one has all of K for each group of lines that shares its units.
  Cell start_of_unit(unsigned index) const;

  /// Returns A as M x K, or B as K x N. `units` has the offset of each unit in `memory`.
  Matrix decode(const std::byte* memory, std::span<const std::uint32_t> units) const;

  /// Calls `act(line)` for each line that has an element in one of the flawed units, which must be
  /// in the same order as `units`.
  template <class F>
  void for_each_flawed_line(std::span<const std::uint32_t> units, std::span<const Access> flawed,
                            const F& act) const {
    for (unsigned i = 0; i < units.size() && !flawed.empty(); ++i) {
      if (shared_address(0, flawed.front().address) == units[i]) {
        flawed = flawed.subspan(1);
        for (unsigned j = 0; j < (is_mn_major ? per_unit() : 1U); ++j) {
          act(start_of_unit(i).row + j);
        }
      }
    }
  }

  Side side = Side::a;
  Element element = Element::f16;
  bool is_mn_major = false;
  bool is_padded = false;  ///< A unit has 16 elements of four or six bits, and then padding.
};

}  // namespace warpsmith::interp
