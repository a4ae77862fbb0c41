#include "tile_schedule.hpp"

namespace warpsmith::kernels {
namespace {

constexpr int band_rows = 2048;

}  // namespace

TileSchedule::TileSchedule(ptx::Builder& k, Reg rows, Reg columns, const Shape& shape)
    : k(k),
      shape_(shape),
      rank_(k.let(ptx::ctaid.x % shape.cluster_blocks, "rank")),
      tile_(k.let(ptx::ctaid.x / shape.cluster_blocks, "tile")),
      step_(k.let(ptx::nctaid.x / shape.cluster_blocks, "tile_step")),
      tiles_down_(k.let(ceil_div(rows, shape.tile_rows * shape.cluster_blocks), "tiles_down")),
      tiles_across_(k.let(ceil_div(columns, shape.tile_columns), "tiles_across")),
      tile_count_(k.let(tiles_down_ * tiles_across_, "tile_count")) {}

void TileSchedule::for_each_tile(const std::function<void()>& body) const {
  k.while_(tile_ < tile_count_, [&] {
    body();
    k.set(tile_, tile_ + step_);
  });
}

TileSchedule::Origin TileSchedule::origin() const {
  const int cluster_rows = shape_.tile_rows * shape_.cluster_blocks;
  const int full_height = band_rows / cluster_rows;

  const Reg tiles_in_band = k.let(tiles_across_ * full_height);
  const Reg band = k.let(tile_ / tiles_in_band, "band");
  const Reg in_band = k.let(tile_ - band * tiles_in_band);
  const Reg top = k.let(band * full_height);
  const Reg height = k.let(min(tiles_down_ - top, full_height));  // The last band may be short.
  const Reg across = k.let(in_band / height);
  const Reg down = k.let(top + (in_band - across * height));
  k.set(across, select((band & 1) != 0, tiles_across_ - 1 - across, across));

  return {k.let(down * cluster_rows + rank_ * shape_.tile_rows, "row"),
          k.let(across * shape_.tile_columns, "column")};
}

}  // namespace warpsmith::kernels
