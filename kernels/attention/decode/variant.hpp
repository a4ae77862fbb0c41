// How decoding divides its work, on which the device code and the host side must agree.
//
// A *row* is one query of one head. The rows that share a head of keys and values form a *group*,
// and a *tile* is up to 64 of a group's rows. A block computes one tile over one *split*, which is
// a range of the sequence's keys, and goes through those one *chunk* at a time.
#pragma once

#include <algorithm>

#include "attention/arguments.hpp"
#include "warpsmith/support/expr.hpp"

namespace warpsmith::kernels::decoding {

using namespace attentions;

inline constexpr int block_warps = 4;
inline constexpr int block_threads = 32 * block_warps;
inline constexpr int warp_rows = 16;

/// A stage has a chunk's keys and values. Three stages let two blocks share an H100's
/// multiprocessor, which then has up to 128 KiB of loads in flight.
inline constexpr int stage_bytes = 32 * 1024;
inline constexpr int stages = 3;

struct Variant {
  Type dtype;
  int head_size;
  /// 1, 2 or 4. The warps divide a tile's rows in this many, and a chunk's keys among the rest.
  int row_warps;
  int page_size;  ///< 0 for a plain cache.
  bool has_lengths;
  bool has_lse;
  bool dependent_launch;
  /// The blocks that the device runs at once, or 0 if the keys are not split.
  int wave_blocks;

  bool is_paged() const { return page_size > 0; }
  bool is_split() const { return wave_blocks > 0; }
  int key_warps() const { return block_warps / row_warps; }
  int tile_rows() const { return row_warps * warp_rows; }
  int chunk_keys() const { return stage_bytes / (2 * head_size * element_bytes); }
  int warp_keys() const { return chunk_keys() / key_warps(); }

  // `Size` is an integer or an `Expr`.

  template <class Size>
  Size tiles(const Size& groups, const Size& group_rows) const {
    return groups * ceil_div(group_rows, tile_rows());
  }

  /// The splits of a sequence with this many keys. The host passes the cache's capacity, which
  /// gives the grid, and the device passes a sequence's length, which never gives more.
  ///
  /// One wave of blocks saturates memory, and leaves the least to merge. Further waves even out
  /// the lengths within a batch, and are added only while each block still has a lot to read.
  template <class Size>
  Size splits(const Size& batch, const Size& tiles, const Size& keys) const {
    using std::max;
    using std::min;
    constexpr int chunks_of_short_split = 4;
    constexpr int chunks_of_long_split = 16;
    const Size most_waves = 4;
    const Size most_splits = 128;
    const Size one = 1;
    const Size chunks = ceil_div(keys, chunk_keys());
    const Size sharers = max(tiles, one);
    const Size long_waves = chunks / ceil_div(Size(wave_blocks) * chunks_of_long_split, sharers);
    const Size waves = max(min(long_waves, min(batch, most_waves)), one);
    const Size most = min(ceil_div(chunks, chunks_of_short_split), most_splits);
    return max(min(waves * wave_blocks / sharers, most), one);
  }
};

// The sizes of a launch, from its symbols.

inline Expr rows_of_group() {
  return symbol("heads") / max(symbol("kv_heads"), 1) * symbol("queries");
}

inline Expr all_rows() {
  return symbol("batch") * symbol("heads") * symbol("queries");
}

inline Expr all_tiles(const Variant& variant) {
  return variant.tiles(symbol("batch") * symbol("kv_heads"), rows_of_group());
}

inline Expr capacity(const Variant& variant) {
  return variant.is_paged() ? symbol("sequence_pages") * variant.page_size : symbol("keys");
}

}  // namespace warpsmith::kernels::decoding
