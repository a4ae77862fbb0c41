// Which bytes a bulk copy moves, and where they lie on each side.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "interp/ptx/memory/tma.hpp"

namespace warpsmith::interp {

/// The part of a row that lies inside the tensor. The offset is into the box without its swizzle,
/// and the size is that in shared memory.
struct Run {
  std::uint32_t offset;
  std::uint64_t address;
  std::uint32_t bytes;
};

/// A copy's data as it lies in shared memory. A copy without a tensor map has one row.
struct Box {
  std::uint32_t bytes() const { return rows * pitch; }
  /// How many bytes of global memory correspond to these of shared memory.
  std::uint32_t in_global(std::uint32_t count) const { return count * packed_unit / unit_bytes; }
  std::uint32_t swizzled(std::uint32_t address) const {
    return warpsmith::swizzled(address, swizzle, atom);
  }

  std::uint32_t rows;
  std::uint32_t row_bytes;
  std::uint32_t pitch;  ///< With a swizzle, a narrow row is padded to the swizzle's width.
  Swizzle swizzle;
  std::vector<Run> runs;
  SwizzleAtom atom = SwizzleAtom::bytes16;
  std::uint32_t packed_unit = unit_bytes;  ///< The size of a unit without its padding.
};

/// Checks the copy's size, and the alignment of its shared address.
Box box_of(Cluster& cluster, Site site, const Extent& side, std::uint32_t shared);

/// A swizzle permutes the units within each row, and is its own inverse.
void apply_swizzle(std::span<std::byte> bytes, std::uint32_t shared, const Box& box);

/// Spreads the packed sub-byte elements at the start of `run` over all of it, 16 in each unit.
void add_padding(std::span<std::byte> run, const Box& box);
/// Packs the low six bits of each byte at the start of `run`.
void pack_six_bits(std::span<std::byte> run);

/// Calls `act(offset, bytes)` for each range of shared memory that the box fills.
template <class F>
void for_each_range(const Box& box, std::uint32_t shared, const F& act) {
  if (box.row_bytes == box.pitch) {
    act(0, box.bytes());
    return;
  }
  for (std::uint32_t at = 0; at < box.bytes(); at += unit_bytes) {
    if (at % box.pitch < box.row_bytes) {
      act(box.swizzled(shared + at) - shared, unit_bytes);
    }
  }
}

}  // namespace warpsmith::interp
