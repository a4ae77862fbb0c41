// What the attention kernels do with a tile of scores in a tensor core's accumulator.
#pragma once

#include <functional>
#include <limits>

#include "warpsmith/ptx/builder.hpp"
#include "warpsmith/tile/tile.hpp"

namespace warpsmith::kernels::attentions {

/// A thread holds parts of two rows of an accumulator, 8 rows apart. The four lanes of a quad hold
/// the whole of them.
inline constexpr int thread_rows = 2;

inline constexpr double largest_float = std::numeric_limits<float>::max();

/// Which of those rows holds a thread's value.
inline int row_of(const tile::Tile& sums, int value) {
  return sums.fragment.value().cell(0, value).row / 8;
}

/// The scale of the scores, times log2(e), as two factors. A softmax masks and takes maxima before
/// it multiplies by `slope`, so that must be positive and finite.
struct Scale {
  Reg prefactor;  ///< 1, unless the scale is negative, 0 or close to the largest f32.
  Reg slope;
};

/// Traps unless `scale` is finite.
Scale split_scale(ptx::Builder& k, Reg scale);

void apply_prefactor(ptx::Builder& k, const tile::Tile& scores, const Scale& scale);

/// Sets all but the first `columns(row)` scores of each row to -inf. That count is an s32, and may
/// be negative.
void mask_scores(ptx::Builder& k, const tile::Tile& scores,
                 const std::function<Expr(const Expr& row)>& columns);

/// The largest of this thread's scores in each of its rows.
void find_lane_maxima(ptx::Builder& k, const tile::Tile& scores, Regs maxima);

void take_maximum_of_quad(ptx::Builder& k, Reg value);
void take_sum_of_quad(ptx::Builder& k, Reg value);

/// One over the sum of a row's weights, or 0 for a row whose scores were all -inf.
Expr normalizer_of(Reg sum);

}  // namespace warpsmith::kernels::attentions
