#include "gemm/epilogue/fragment_view.hpp"

#include <utility>

namespace warpsmith::kernels::gemms {
namespace {

// The widest accumulator of a warp. Narrower ones, also those of mma.sync, are its first columns.
const tile::Fragment& warp_sums() {
  static const tile::Fragment fragment = tile::mma_accumulator().repeated({1, 32});
  return fragment;
}

}  // namespace

Cell offset_of(int value) {
  return warp_sums().cell(0, value);
}

Expr first_column_of_lane() {
  return warp_sums().columns().offset({ptx::tid.x % 32, 0});
}

LaneBounds::LaneBounds(ptx::Builder& k, const Corner& corner, Reg columns, const Expr& first_column)
    : batch_(corner.batch) {
  row_ = k.let(corner.row + warp_sums().rows().offset({ptx::tid.x % 32, 0}));
  column_ = k.let(corner.column + first_column);
  has_row_ = {k.let(row_ < corner.row_end), k.let(row_ + 8 < corner.row_end)};
  columns_left_ = k.let(cast(s32, columns - column_));
}

FragmentView::FragmentView(ptx::Builder& k, const TensorLayout& layout, const LaneBounds& lane,
                           std::optional<Reg> shift)
    : k_(&k), column_(layout.column) {
  const Reg first = k.let(layout.base);
  const auto move = [&](const Stride& stride, const std::optional<Expr>& count) {
    if (!stride.is_zero() && count) {
      k.set(first, first + cast(u64, stride.times(*count)));
    }
  };
  move(layout.batch, lane.batch());
  move(layout.row, lane.row());
  move(layout.column, lane.column());
  move(layout.column, shift);
  halves_ = {first, layout.row.is_zero() ? first : k.let(first + cast(u64, layout.row.times(8)))};
}

Address<Reg> FragmentView::at(Cell offset) {
  Reg& half = halves_.at(offset.row / 8);
  if (!column_.given) {
    return mem(half, offset.column * column_.fixed);
  }
  const int step =
      offset.column - std::exchange(columns_reached_.at(offset.row / 8), offset.column);
  if (step != 0) {
    half = k_->let(half + cast(u64, *column_.given * step));
  }
  return mem(half);
}

}  // namespace warpsmith::kernels::gemms
