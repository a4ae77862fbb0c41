// Global memory, as one lane of an accumulator fragment sees it.
#pragma once

#include <array>
#include <optional>

#include "gemm/variant.hpp"

namespace warpsmith::kernels::gemms {

using tile::Cell;

/// The offset from a lane's first sum to the one with this index. A lane has sums in two rows,
/// which are 8 apart.
Cell offset_of(int value);

/// The column of this lane's first sum.
Expr first_column_of_lane();

/// Which of a lane's elements lie inside the output.
class LaneBounds {
 public:
  /// `corner` is the start of the warp's fragment, and `first_column` is the lane's offset in it.
  LaneBounds(ptx::Builder& k, const Corner& corner, Reg columns,
             const Expr& first_column = first_column_of_lane());

  Reg row() const { return row_; }
  Reg column() const { return column_; }
  const Expr& batch() const { return batch_; }

  Expr has_row(Cell offset) const { return has_row_.at(offset.row / 8); }
  Expr has_column(Cell offset) const { return columns_left_ > offset.column; }
  Expr has(Cell offset) const { return has_row(offset) && has_column(offset); }

 private:
  Reg row_;
  Reg column_;
  Expr batch_;
  std::array<Reg, 2> has_row_;
  Reg columns_left_;
};

/// A stride in bytes: either a build-time constant (`fixed`) or a register (`given`).
struct Stride {
  int fixed = 0;
  std::optional<Reg> given = {};

  bool is_zero() const { return fixed == 0 && !given; }
  Expr times(const Expr& count) const {
    return cast(s64, count) * (given ? Expr(*given) : Expr(fixed));
  }
};

/// A tensor that is indexed like the output. In a swapped configuration, its rows are the caller's
/// columns.
struct TensorLayout {
  Reg base;
  Type dtype;
  Stride batch;
  Stride row;
  Stride column;
};

class FragmentView {
 public:
  /// `shift` offsets the view by that many columns.
  FragmentView(ptx::Builder& k, const TensorLayout& layout, const LaneBounds& lane,
               std::optional<Reg> shift = {});

  /// If the column stride is in a register, this advances from the previously returned address.
  /// Otherwise ptxas would keep one multiple of the stride per column, and spill them.
  Address<Reg> at(Cell offset);

 private:
  ptx::Builder* k_;
  Stride column_;
  std::array<Reg, 2> halves_;
  std::array<int, 2> columns_reached_ = {};
};

}  // namespace warpsmith::kernels::gemms
