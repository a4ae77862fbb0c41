// How the block scales of one tile lie in shared memory.
#pragma once

#include <cstdint>

#include "warpsmith/kernels/gemm.hpp"

namespace warpsmith::kernels::gemms {

/// A block scale covers this many terms of K, which are one slice. One of B also covers this many
/// rows.
inline constexpr int scale_block = 128;

/// The scales travel in chunks of this many slices. That is one 32-byte sector of a row's scales,
/// so each sector is read once.
inline constexpr int chunk_slices = 8;
inline constexpr int chunk_stages = 2;

/// A warp copies this many entries of each of a chunk's slices with one instruction.
inline constexpr int entries_at_once = 32 / chunk_slices;

/// The scales of the tile's left or right operand, for one slice.
struct ScaleSide {
  /// This many adjacent lines share an entry. It is 1, or a multiple of 8, so that either each line
  /// has its own entry, or all lanes of a warp need the same one.
  int grain;
  int entries;  ///< Rounded up to `entries_at_once`.
};

/// A slice has the left operand's entries, and then the right operand's.
struct ScaleLayout {
  ScaleLayout(const GemmConfig& config, bool is_gated, std::int64_t n);

  /// The entries from one slice to the next.
  int pitch() const;
  int chunk_bytes() const { return chunk_slices * pitch() * size_of(f32); }
  int bytes() const { return chunk_stages * chunk_bytes(); }

  int grain_of_b;
  ScaleSide left;
  ScaleSide right;
  /// The different products of two scales that a thread needs for its sums.
  int factors;
};

}  // namespace warpsmith::kernels::gemms
