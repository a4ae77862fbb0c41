#include "gemm/epilogue/fragment_view.hpp"

#include <utility>

namespace warpsmith::kernels::gemms {

LaneBounds::LaneBounds(ptx::Builder& k, const Tile& corner, Reg columns, const Expr& first_column)
    : row_(k.let(corner.row + ptx::tid.x % 32 / 4)),
      column_(k.let(corner.column + first_column)),
      batch_(corner.batch),
      has_row_{k.let(row_ < corner.row_end), k.let(row_ + 8 < corner.row_end)},
      columns_left_(k.let(cast(s32, columns - column_))) {}

FragmentView::FragmentView(ptx::Builder& k, const TensorLayout& layout, const LaneBounds& lane,
                           std::optional<Reg> shift)
    : k_(&k), column_(layout.column) {
  const Reg first = k.let(layout.base);
  const auto move = [&](const Stride& stride, std::optional<Reg> count) {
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

Address<Reg> FragmentView::at(Offset offset) {
  Reg& half = halves_.at(offset.half);
  if (!column_.given) {
    return mem(half, offset.columns * column_.fixed);
  }
  const int step = offset.columns - std::exchange(columns_reached_.at(offset.half), offset.columns);
  if (step != 0) {
    half = k_->let(half + cast(u64, *column_.given * step));
  }
  return mem(half);
}

}  // namespace warpsmith::kernels::gemms
