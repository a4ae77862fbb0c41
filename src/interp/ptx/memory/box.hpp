// Which bytes a bulk copy moves, and where they lie on each side.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "interp/ptx/memory/tma.hpp"

namespace warpsmith::interp {

/// The part of a row that lies inside the tensor. The offset is into the box without its swizzle.
struct Run {
  std::uint32_t offset;
  std::uint64_t address;
  std::uint32_t bytes;
};

/// A copy's data as it lies in shared memory. A copy without a tensor map has one row.
struct Box {
  std::uint32_t bytes() const { return rows * pitch; }

  std::uint32_t rows;
  std::uint32_t row_bytes;
  std::uint32_t pitch;  ///< With a swizzle, a narrow row is padded to the swizzle's width.
  Swizzle swizzle;
  std::vector<Run> runs;
};

/// Checks the copy's size, and the alignment of its shared address.
Box box_of(Cluster& cluster, Site site, const Extent& side, std::uint32_t shared);

/// A swizzle permutes the units within each row, and is its own inverse.
void apply_swizzle(std::span<std::byte> bytes, std::uint32_t shared, Swizzle swizzle);

/// Calls `act(offset, bytes)` for each range of shared memory that the box fills.
template <class F>
void for_each_range(const Box& box, std::uint32_t shared, const F& act) {
  if (box.row_bytes == box.pitch) {
    act(0, box.bytes());
    return;
  }
  for (std::uint32_t at = 0; at < box.bytes(); at += unit_bytes) {
    if (at % box.pitch < box.row_bytes) {
      act(swizzled(shared + at, box.swizzle) - shared, unit_bytes);
    }
  }
}

}  // namespace warpsmith::interp
