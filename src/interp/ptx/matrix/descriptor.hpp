// How a `wgmma` descriptor finds its operand in shared memory.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "interp/ptx/state.hpp"

namespace warpsmith::interp {

/// Each line of an operand, a row of A or a column of B, has this many bytes along K.
inline constexpr std::uint32_t line_bytes = 32;

struct Descriptor {
  Descriptor(std::uint64_t bits, bool is_mn_major);

  /// The shared addresses of the units that hold these lines. For a K-major operand they are each
  /// line's two units. For an MN-major one they are the 16 values of K for each eight lines.
  std::vector<std::uint32_t> units(unsigned first_line, unsigned lines) const;

  std::uint32_t start;
  std::uint32_t leading;
  std::uint32_t stride;
  std::uint32_t base_offset;
  Swizzle swizzle;
  bool is_mn_major;
};

/// Notes how TMA has laid out a tile, and forgets the tiles that it overwrites.
void note_tile(Block& block, std::uint32_t address, const TileCopy& tile);

/// Reports a descriptor that disagrees with how TMA wrote its tile. `a` is empty if A is in
/// registers.
void check_layouts(Execution& execution, const std::optional<Descriptor>& a, const Descriptor& b,
                   unsigned columns);

}  // namespace warpsmith::interp
