#include "tile_schedule.hpp"

namespace warpsmith::kernels::gemms {
namespace {

constexpr int band_rows = 2048;

}  // namespace

TileSchedule::TileSchedule(ptx::Builder& k, Parameters& parameters, const Variant& variant)
    : k(k),
      variant_(variant),
      cluster_rows_(variant.config.tile_m * variant.config.multicast),
      rows_(parameters.value(u32, "rows", variant.out_rows())),
      columns_(parameters.value(u32, "columns", variant.out_columns())),
      rank_(k.let(ptx::ctaid.x % variant.cluster_blocks(), "rank")),
      tile_(k.let(ptx::ctaid.x / variant.cluster_blocks(), "tile")),
      step_(k.let(ptx::nctaid.x / variant.cluster_blocks(), "tile_step")),
      tiles_down_(k.let(ceil_div(rows_, cluster_rows_), "tiles_down")),
      tiles_across_(k.let(ceil_div(columns_, variant.out_tile_columns()), "tiles_across")),
      end_tile_(k.let(tiles_down_ * tiles_across_, "end_tile")) {
  if (variant.batching != Batching::none) {
    batches_ = parameters.value(u32, "batches", symbol("B"));
    k.set(end_tile_, variant.batching == Batching::groups ? Expr(0) : end_tile_ * *batches_);
  }
  if (variant.batching == Batching::groups) {
    groups_ = {parameters.pointer("offsets"), k.let(0, "groups_entered"), k.let(0, "first_row"),
               k.let(0, "end_row"), k.let(0, "first_tile")};
  }
}

// A block's tiles only go up, so each thread reads each offset once.
void TileSchedule::enter_group_of_tile(const Groups& groups) const {
  k.while_(tile_ >= end_tile_ && groups.entered < *batches_, [&] {
    const Reg offset = k.reg(s32, "offset");
    k << ptx::ld.global.s32(offset, mem(k.let(groups.offsets + cast(u64, groups.entered) * 4)));
    k.set(groups.entered, groups.entered + 1);
    k.set(groups.first_row, groups.end_row);
    k.set(groups.end_row, min(cast(u32, max(offset, cast(s32, groups.first_row))), rows_));
    k.set(tiles_down_, ceil_div(groups.end_row - groups.first_row, cluster_rows_));
    k.set(groups.first_tile, end_tile_);
    k.set(end_tile_, end_tile_ + tiles_down_ * tiles_across_);
  });
}

void TileSchedule::for_each_tile(const std::function<void()>& body) const {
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

Tile TileSchedule::place(Reg index) const {
  const int full_height = band_rows / cluster_rows_;

  const Reg tiles_in_band = k.let(tiles_across_ * full_height);
  const Reg band = k.let(index / tiles_in_band, "band");
  const Reg in_band = k.let(index - band * tiles_in_band);
  const Reg top = k.let(band * full_height);
  const Reg height = k.let(min(tiles_down_ - top, full_height));  // The last band may be short.
  const Reg across = k.let(in_band / height);
  const Reg down = k.let(top + (in_band - across * height));
  k.set(across, select((band & 1) != 0, tiles_across_ - 1 - across, across));

  const Expr row = down * cluster_rows_;
  const bool is_stacked = variant_.config.multicast > 1;
  return {k.let(is_stacked ? row + rank_ * variant_.config.tile_m : row, "row"),
          k.let(across * variant_.out_tile_columns(), "column"), rows_, std::nullopt};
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
