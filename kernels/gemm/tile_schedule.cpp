#include "gemm/tile_schedule.hpp"

#include "common/common.hpp"

namespace warpsmith::kernels::gemms {
namespace {

constexpr int stripe_rows = 2048;

}  // namespace

TileSchedule::TileSchedule(ptx::Builder& k, const Variant& variant)
    : k(k),
      variant_(variant),
      cluster_rows_(variant.config.tile_m * variant.config.multicast),
      cluster_columns_(variant.out_tile_columns() * variant.config.multicast_a),
      rows_(k.load_param(u32, "rows", variant.out_rows())),
      columns_(k.load_param(u32, "columns", variant.out_columns())),
      rank_(k.let(ptx::ctaid.x % variant.cluster_blocks(), "rank")),
      tile_(k.let(ptx::ctaid.x / variant.cluster_blocks(), "tile")),
      step_(k.let(ptx::nctaid.x / variant.cluster_blocks(), "tile_step")),
      tiles_down_(k.let(ceil_div(as_size(rows_), cluster_rows_), "tiles_down")),
      tiles_across_(k.let(ceil_div(as_size(columns_), cluster_columns_), "tiles_across")),
      end_tile_(k.let(tiles_down_ * tiles_across_, "end_tile")) {
  if (variant.batching != Batching::none) {
    batches_ = k.load_param(u32, "batches", symbol("B"));
    k.set(end_tile_, variant.batching == Batching::groups ? Expr(0) : end_tile_ * *batches_);
  }
  if (variant.batching == Batching::groups) {
    groups_ = {k.load_pointer("offsets"), k.let(0, "groups_entered"), k.let(0, "first_row"),
               k.let(0, "end_row"), k.let(0, "first_tile")};
  }
  if (variant.config.splits_last_wave) {
    set_aside_last_wave();
  }
}

// Each block computes whole tiles on its own. The tiles of a partial last wave are split only if
// each gets a cluster, because two rounds of split tiles would take as long as whole tiles.
void TileSchedule::set_aside_last_wave() {
  const Reg rest = k.let(end_tile_ % ptx::nctaid.x);
  split_tiles_ = k.let(select(rest <= step_, rest, 0), "split_tiles");
  k.set(end_tile_, end_tile_ - *split_tiles_);
  k.set(tile_, ptx::ctaid.x);
  k.set(step_, ptx::nctaid.x);
}

// A block's tile indices only increase, so each thread reads each offset once.
void TileSchedule::enter_group_of_tile(const Groups& groups) const {
  k.while_(tile_ >= end_tile_ && groups.entered < *batches_, [&] {
    const Reg offset = k.reg(s32, "offset");
    k << ptx::ld.global.s32(offset, mem(k.let(groups.offsets + cast(u64, groups.entered) * 4)));
    k.set(groups.entered, groups.entered + 1);
    k.set(groups.first_row, groups.end_row);
    k.set(groups.end_row, min(cast(u32, max(offset, cast(s32, groups.first_row))), rows_));
    k.set(tiles_down_, ceil_div(as_size(groups.end_row - groups.first_row), cluster_rows_));
    k.set(groups.first_tile, end_tile_);
    k.set(end_tile_, end_tile_ + tiles_down_ * tiles_across_);
  });
}

void TileSchedule::for_each_tile(const ptx::Builder::Body& body) const {
  const auto seek = [&] {
    if (groups_) {
      enter_group_of_tile(*groups_);
    }
  };
  seek();
  k.while_(tile_ < end_tile_, [&] {
    body();
    k.set(tile_, tile_ + step_);
    seek();
  });
}

void TileSchedule::for_every_other_tile(Reg first, const ptx::Builder::Body& body) const {
  k.set(tile_, tile_ + first * step_);
  k.set(step_, step_ * 2);
  for_each_tile(body);
}

void TileSchedule::with_split_tile(const ptx::Builder::Body& body,
                                   const ptx::Builder::Body& otherwise) const {
  if (!split_tiles_) {
    body();
    return;
  }
  const Reg cluster = k.let(ptx::ctaid.x / variant_.cluster_blocks());
  k.set(tile_, end_tile_ + cluster);
  k.if_(cluster < *split_tiles_, body, otherwise);
}

Tile TileSchedule::place(Reg index) const {
  const int full_height = stripe_rows / cluster_rows_;

  const Reg tiles_in_stripe = k.let(tiles_across_ * full_height);
  const Reg stripe = k.let(index / tiles_in_stripe, "stripe");
  const Reg in_stripe = k.let(index - stripe * tiles_in_stripe);
  const Reg top = k.let(stripe * full_height);
  const Reg height = k.let(min(tiles_down_ - top, full_height));  // The last stripe may be short.
  const Reg across = k.let(in_stripe / height);
  const Reg down = k.let(top + (in_stripe - across * height));
  k.set(across, select((stripe & 1) != 0, tiles_across_ - 1 - across, across));

  Expr row = down * cluster_rows_;
  Expr column = across * cluster_columns_;
  if (variant_.config.multicast > 1) {
    row = row + place_down() * variant_.config.tile_m;
  }
  if (variant_.config.multicast_a > 1) {
    column = column + place_across() * variant_.out_tile_columns();
  }
  return {k.let(row, "row"), k.let(column, "column"), rows_, std::nullopt};
}

Tile TileSchedule::tile() const {
  if (groups_) {
    const Tile within = place(k.let(tile_ - groups_->first_tile));
    k.set(within.row, within.row + groups_->first_row);
    return {within.row, within.column, groups_->end_row, k.let(groups_->entered - 1, "group")};
  }
  if (!batches_) {
    return place(tile_);
  }
  const Reg tiles_in_batch = k.let(tiles_down_ * tiles_across_);
  const Reg batch = k.let(tile_ / tiles_in_batch, "batch");
  Tile tile = place(k.let(tile_ - batch * tiles_in_batch));
  tile.batch = batch;
  return tile;
}

}  // namespace warpsmith::kernels::gemms
