// How the descriptor of a `wgmma` or a `tcgen05` instruction finds its operand in shared memory.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "interp/ptx/matrix/operand_format.hpp"
#include "interp/ptx/state.hpp"

namespace warpsmith::interp {

struct Descriptor {
  Descriptor(std::uint64_t bits, OperandFormat format);

  /// The shared addresses of the units that hold these lines, in the order that the format has.
  std::vector<std::uint32_t> units(unsigned first_line, unsigned lines) const;

  std::uint32_t start;
  std::uint32_t leading;
  std::uint32_t stride;
  std::uint32_t base_offset;
  Swizzle swizzle;
  SwizzleAtom atom = SwizzleAtom::bytes16;
  OperandFormat format;
};

/// Notes how TMA has laid out a tile, and forgets the tiles that it overwrites.
void note_tile(Block& block, std::uint32_t address, const TileCopy& tile);

/// Reports a descriptor that disagrees with how TMA wrote its tile in `block`. `a` is empty if A is
/// not in shared memory.
void check_layouts(const Execution& execution, const Block& block,
                   const std::optional<Descriptor>& a, unsigned rows, const Descriptor& b,
                   unsigned columns);

}  // namespace warpsmith::interp
