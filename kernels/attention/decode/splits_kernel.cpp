// Block (x, y) computes tile x over split y. All its threads load each chunk, and each warp attends
// to its own part of it. At the end, the warps that have the same rows merge their results.
#include "attention/decode/cache.hpp"
#include "attention/decode/kernels.hpp"
#include "attention/decode/warp_attention.hpp"
#include "common/common.hpp"

namespace warpsmith::kernels::decoding {
namespace {

// A group's rows are those of its first head, then those of its second, and so on.
struct TilePlace {
  Reg batch;
  Reg kv_head;
  Reg first_row;  // Within the group.
  Reg rows;
  Reg rows_before;  // In all groups.
};

class SplitsKernel {
 public:
  SplitsKernel(tile::Builder& k, const Variant& variant)
      : k(k),
        variant_(variant),
        q_(k.tensor(rows_of_heads(
            "q", Direction::input, variant.dtype,
            {symbol("batch"), symbol("heads"), symbol("queries"), variant.head_size}))),
        cache_(k, variant),
        partials_(k, variant),
        group_heads_(k.value(u32, symbol("heads") / max(symbol("kv_heads"), 1))) {
    if (!variant.is_split()) {
      partials_.declare_results();
      k.grid(all_tiles(variant));
      return;
    }
    records_ = k.tensor(split_records(variant, Direction::output, symbol("splits")));
    if (variant.has_lengths) {
      split_counts_ = k.tensor(split_counts(Direction::output));
    }
    k.grid(all_tiles(variant), symbol("splits"));
  }

  void build() const {
    const TilePlace tile = find_tile();
    if (variant_.dependent_launch) {
      k.wait_for_previous_kernel();
    }
    const Reg length = cache_.length_of(k, tile.batch);
    const KeyRange range = find_keys(tile, length);
    const ChunkLoader loader(k, variant_, cache_, range);
    k.for_(0, stages - 1, 1, [&](Reg stage) {
      k.ptx().pragma("nounroll");
      loader.load_next(stage);
    });
    const WarpAttention attention(k, load_queries(tile), partials_.scale());
    const Reg reading = k.let(0, "reading");
    const Reg writing = k.let(stages - 1, "writing");
    k.ptx().comment("Main loop");
    k.for_(range.first, as_size(range.end), variant_.chunk_keys(), [&](Reg first_key) {
      // After the barrier, the chunk has arrived, and no warp still reads the previous stage.
      k << ptx::cp.async.wait_group(stages - 2);
      k.barrier();
      loader.load_next(writing);
      const Expr first_of_warp = first_key + key_warp() * variant_.warp_keys();
      attention.attend(
          own_part(cache_.keys.chunks, reading), own_part(cache_.values.chunks, reading),
          [&](const Expr& row) { return keys_seen(tile, length, row) - cast(s32, first_of_warp); });
      k.set(writing, reading);
      k.set(reading, select(reading == stages - 1, 0, reading + 1));
    });
    merge_warps(tile, attention);
  }

 private:
  Expr queries() const { return q_.sizes[2]; }
  Expr row_warp() const { return k.thread() / 32 / variant_.key_warps(); }
  Expr key_warp() const { return k.thread() / 32 % variant_.key_warps(); }

  TilePlace find_tile() const {
    const Expr& kv_heads = cache_.keys.view.sizes[1];
    const Reg group_rows = k.let(group_heads_ * queries(), "group_rows");
    const Reg group_tiles = k.let(ceil_div(as_size(group_rows), variant_.tile_rows()));
    const Reg group = k.let(ptx::ctaid.x / group_tiles, "group");
    const Reg batch = k.let(group / kv_heads, "batch");
    const Reg first_row = k.let((ptx::ctaid.x - group * group_tiles) * variant_.tile_rows());
    return {.batch = batch,
            .kv_head = k.let(group - batch * kv_heads, "kv_head"),
            .first_row = first_row,
            .rows = k.let(min(group_rows - first_row, variant_.tile_rows()), "rows"),
            .rows_before = k.let(group * group_rows + first_row, "rows_before")};
  }

  // The grid has the splits of a full cache. A shorter sequence uses those that a cache of its
  // length would have, so its result does not depend on the capacity. The other blocks exit.
  Expr count_splits(const TilePlace& tile, Reg length) const {
    if (!split_counts_) {
      return ptx::nctaid.y;
    }
    const Reg splits = k.let(variant_.splits<Expr>(q_.sizes[0], ptx::nctaid.x, as_size(length)));
    k.ptx().when(ptx::ctaid.y >= splits) << ptx::ret();
    const Expr is_first = tile.kv_head == 0 && tile.first_row == 0 && ptx::ctaid.y == 0;
    k.store(split_counts_->at({tile.batch}), Regs(splits, 1), is_first && k.thread() == 0);
    return splits;
  }

  KeyRange find_keys(const TilePlace& tile, Reg length) const {
    if (!variant_.is_split()) {
      return {tile.batch, tile.kv_head, k.let(0), length};
    }
    const Expr splits = count_splits(tile, length);
    const Reg chunks = k.let(ceil_div(as_size(length), variant_.chunk_keys()), "chunks");
    const Reg least = k.let(chunks / splits);
    const Reg longer_splits = k.let(chunks - least * splits);
    const auto start_of = [&](const Expr& split) {
      return (split * least + min(split, longer_splits)) * variant_.chunk_keys();
    };
    return {tile.batch, tile.kv_head, k.let(start_of(ptx::ctaid.y), "first_key"),
            k.let(min(start_of(ptx::ctaid.y + 1), length), "key_end")};
  }

  // The rows past the tile's last are zeros.
  tile::Tile load_queries(const TilePlace& tile) const {
    const tile::Fragment fragment =
        tile::mma_a(variant_.dtype).repeated({1, variant_.head_size / 16});
    const tile::Tile held = k.registers(variant_.dtype, fragment);
    const Expr lane = k.thread(tile::Scope::warp);
    for (int half = 0; half < thread_rows; ++half) {
      const Reg row = k.let(row_warp() * warp_rows + lane / 4 + 8 * half);
      const Reg in_group = k.let(tile.first_row + row);
      const Reg head = k.let(tile.kv_head * group_heads_ + in_group / queries());
      tile::Pointer first = q_.at({tile.batch, head, in_group % queries(), lane % 4 * 2});
      first.address = k.let(first.address);
      for (int word = half; word < held.regs.size(); word += thread_rows) {
        k.set(held.regs[word], 0);
        k.load(held.regs.slice(word, 1), first + fragment.cell(0, 2 * word).column,
               row < tile.rows);
      }
    }
    return held;
  }

  // For one of the warp's rows, as an s32.
  Expr keys_seen(const TilePlace& tile, Reg length, const Expr& row) const {
    const Expr query = (tile.first_row + row_warp() * warp_rows + row) % queries();
    return cast(s32, length) - cast(s32, min(queries() - 1 - query, length));
  }

  tile::Tile own_part(const tile::Tile& chunks, Reg stage) const {
    return chunks.stage(stage).tile({variant_.warp_keys(), variant_.head_size}, key_warp(), 0);
  }

  // The records of the warps' rows take the place of the keys.
  void merge_warps(const TilePlace& tile, const WarpAttention& attention) const {
    const int record = record_floats(variant_);
    tile::Pointer records = cache_.keys.chunks.memory->base;
    records.type = f32;
    k.barrier();
    attention.store(records + (key_warp() * variant_.row_warps + row_warp()) * (warp_rows * record),
                    record);
    k.barrier();
    k.for_(partials_.team(), as_size(tile.rows), partials_.teams(), [&](Reg row) {
      const Partial total =
          partials_.merge(records + row * record, variant_.key_warps(), variant_.tile_rows());
      const Reg among_all = k.let(tile.rows_before + row);
      if (records_) {
        partials_.store(records_->at({among_all, ptx::ctaid.y, 0}), total);
      } else {
        partials_.finish(among_all, total);
      }
    });
  }

  tile::Builder& k;
  const Variant& variant_;
  tile::View q_;
  Cache cache_;
  Partials partials_;
  Expr group_heads_;
  std::optional<tile::View> records_;
  std::optional<tile::View> split_counts_;
};

}  // namespace

void build_splits(tile::Builder& k, const Variant& variant) {
  // The padding after the last key, or the last row, must still be an s32.
  constexpr std::int64_t most = max_size - 1023;
  k.signature().requirements = {
      {symbol("kv_heads") > 0, group_rule},
      {symbol("heads") % symbol("kv_heads") == 0, group_rule},
      {max(capacity(variant), all_rows()) <= most, "the kernel counts in 31 bits"}};
  SplitsKernel(k, variant).build();
}

}  // namespace warpsmith::kernels::decoding
