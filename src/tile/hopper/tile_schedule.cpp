#include <algorithm>
#include <limits>

#include <fmt/core.h>

#include "tile/hopper/part_state.hpp"
#include "warpsmith/tile/schedule.hpp"

namespace warpsmith::tile {
namespace {

constexpr std::int64_t most_count = std::numeric_limits<std::int32_t>::max();

OutputSizes sizes_of(const TensorSpec& output, Location where) {
  const std::vector<Expr>& shape = output.shape;
  require_part(shape.size() == 2 || shape.size() == 3,
               fmt::format("a schedule needs an output of rank 2 or 3, not {}", shape.size()),
               where);
  return {shape.end()[-2], shape.back(),
          shape.size() == 3 ? std::optional(shape[0]) : std::nullopt};
}

Expr counted(const Expr& size) {
  return assume_at_most(size, most_count);
}

}  // namespace

TileSchedule::TileSchedule(Builder& k, const WholeTensor& output, Shape tile,
                           const ScheduleOptions& options, Location where)
    : TileSchedule(k, sizes_of(spec_of(k, output, where), where), tile, options, where) {}

TileSchedule::TileSchedule(Builder& k, const OutputSizes& sizes, Shape tile,
                           const ScheduleOptions& options, Location where)
    : k_(&k),
      tile_(tile),
      cluster_blocks_(static_cast<int>(k.signature().cluster.volume())),
      cluster_(options.cluster.value_or(Shape{cluster_blocks_, 1})),
      stripe_rows_(options.stripe_rows) {
  const PartCall helper(k, where);
  require_part(std::min({tile.rows, tile.columns, cluster_.rows, cluster_.columns}) > 0,
               "a schedule's tile and cluster must not be empty", helper.caller());
  require_part(cluster_blocks_ % (cluster_.rows * cluster_.columns) == 0,
               fmt::format("the kernel's cluster has {} blocks, which cannot be arranged as {}",
                           cluster_blocks_, to_string(cluster_)),
               helper.caller());
  parts_of(k).has_schedule = true;
  rows_ = k.value(u32, sizes.rows);
  columns_ = k.value(u32, sizes.columns);
  if (sizes.batches) {
    batches_ = k.value(u32, *sizes.batches);
  }
  if (!sizes.group_ends.empty()) {
    require_part(sizes.batches && spec_of(k, sizes.group_ends, helper.caller()).dtype == s32,
                 "groups need their number, and their ends as an s32 tensor", helper.caller());
    group_ends_ = k.ptx().load_pointer(sizes.group_ends, helper.caller());
  }
  set_grid(sizes, options.is_persistent, helper.caller());
}

void TileSchedule::set_grid(const OutputSizes& sizes, bool is_persistent, Location where) {
  const Expr down = ceil_div(sizes.rows, span().rows);
  const Expr across = ceil_div(sizes.columns, span().columns);
  const Expr batches = sizes.batches.value_or(1);
  // Each group may end in a tile that it does not fill.
  host_count_ =
      (group_ends_ ? select(min(down, batches) == 0, 0, down + batches) : down * batches) * across;
  std::vector<Requirement>& requirements = k_->signature().requirements;
  requirements.push_back(
      {host_count_ * cluster_blocks_ <= most_count, "the kernel counts its tiles in 31 bits"});
  requirements.push_back({max(down * span().rows, across * span().columns) <= most_count + 1,
                          "the last tile must end within 2^31 rows and columns", host_count_ == 0});

  Expr clusters = host_count_;
  if (is_persistent) {
    // More clusters would not finish sooner, and would compete for L2 bandwidth and power.
    const Expr waves = ceil_div(host_count_, resident_clusters());
    clusters =
        group_ends_ ? min(host_count_, resident_clusters()) : ceil_div(host_count_, max(waves, 1));
  }
  k_->grid(clusters * cluster_blocks_, 1, 1, where);
}

Shape TileSchedule::span() const {
  return {tile_.rows * cluster_.rows, tile_.columns * cluster_.columns};
}

Expr TileSchedule::count() const {
  return ceil_div(counted(rows_), span().rows) * ceil_div(counted(columns_), span().columns) *
         batches_.value_or(1);
}

TileRange TileSchedule::own_range() const {
  return {ptx::ctaid.x / cluster_blocks_, ptx::nctaid.x / cluster_blocks_};
}

void TileSchedule::for_each_tile(const Body& body, Location where) const {
  for_each_tile(own_range(), body, where);
}

void TileSchedule::for_each_tile(const TileRange& range, const Body& body, Location where) const {
  Builder& k = *k_;
  if (group_ends_) {
    for_each_tile_of_groups(range, body, where);
    return;
  }
  const Reg number = k.let(range.first, "tile", where);
  const Reg step = k.let(range.step, "tile_step", where);
  const Reg end = k.let(range.end.value_or(count()), "end_tile", where);
  const auto take_tile = [&] {
    body(tile(number, where));
    k.set(number, number + step, where);
  };
  k.while_(number < end, take_tile, where);
}

// A thread's tile numbers only increase, so it reads each group's end once. An end is clamped
// between the one before it and the end of the matrix.
void TileSchedule::for_each_tile_of_groups(const TileRange& range, const Body& body,
                                           Location where) const {
  Builder& k = *k_;
  require_part(!range.end, "a range over groups ends with the last tile", where);
  const Reg number = k.let(range.first, "tile", where);
  const Reg entered = k.let(0, "groups_entered", where);
  const Reg first_row = k.let(0, "first_row", where);
  const Reg end_row = k.let(0, "end_row", where);
  const Reg first_tile = k.let(0, "first_tile", where);
  const Reg end_tile = k.let(0, "end_tile", where);
  const Expr tiles_down = ceil_div(counted(end_row - first_row), span().rows);
  const auto find_group = [&] {
    const Builder::OnBehalfOf helper(k, where);
    k.while_(number >= end_tile && entered < batches_.value(), [&] {
      const Reg end = k.load(Pointer{group_ends_.value(), s32} + entered);
      k.set(entered, entered + 1);
      k.set(first_row, end_row);
      k.set(end_row, min(cast(u32, max(end, cast(s32, first_row))), rows_));
      k.set(first_tile, end_tile);
      k.set(end_tile, end_tile + tiles_down * ceil_div(counted(columns_), span().columns));
    });
  };
  const auto corner = [&]() -> Corner {
    const Builder::OnBehalfOf helper(k, where);
    const Corner within = place(number - first_tile, tiles_down, where);
    k.set(within.row, within.row + first_row);
    return {within.row, within.column, end_row, k.let(entered - 1, "group")};
  };
  const auto take_tile = [&] {
    body({corner});
    k.set(number, number + range.step, where);
    find_group();
  };
  find_group();
  k.while_(number < end_tile, take_tile, where);
}

ScheduledTile TileSchedule::tile(const Expr& number, Location where) const {
  require_part(!group_ends_, "the tiles of groups can only be visited in order", where);
  return {[*this, number, where] {
    Builder& k = *k_;
    const Builder::OnBehalfOf helper(k, where);
    const Expr down = ceil_div(counted(rows_), span().rows);
    if (!batches_) {
      return place(number, down, where);
    }
    const Reg in_batch = k.let(down * ceil_div(counted(columns_), span().columns));
    const Reg batch = k.let(number / in_batch, "batch");
    Corner corner = place(number - batch * in_batch, down, where);
    corner.batch = batch;
    return corner;
  }};
}

Corner TileSchedule::place(const Expr& number, const Expr& tiles_down, Location where) const {
  Builder& k = *k_;
  const Builder::OnBehalfOf helper(k, where);
  const int full_height = std::max(stripe_rows_ / span().rows, 1);
  const Reg index = in_register(k, number);
  const Reg tiles_across = k.let(ceil_div(counted(columns_), span().columns));
  const Reg in_full_stripe = k.let(tiles_across * full_height);
  const Reg stripe = k.let(index / in_full_stripe, "stripe");
  const Reg in_stripe = k.let(index - stripe * in_full_stripe);
  const Reg top = k.let(stripe * full_height);
  const Reg height = k.let(min(tiles_down - top, full_height));  // The last stripe may be short.
  const Reg across = k.let(in_stripe / height);
  const Reg down = k.let(top + (in_stripe - across * height));
  k.set(across, select((stripe & 1) != 0, tiles_across - 1 - across, across));

  const Expr rank = k.block_id() % cluster_blocks_;
  const Reg row = k.let(down * span().rows + rank % cluster_.rows * tile_.rows, "row");
  const Reg column = k.let(
      across * span().columns + rank / cluster_.rows % cluster_.columns * tile_.columns, "column");
  for (int stride = 1; stride < cluster_.rows * cluster_.columns; stride *= 2) {
    parts_of(k).varying.push_back({stride < cluster_.rows ? row : column, stride});
  }
  return {row, column, in_register(k, rows_)};
}

}  // namespace warpsmith::tile
