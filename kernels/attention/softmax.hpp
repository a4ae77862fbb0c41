#pragma once

#include <functional>

#include "warpsmith/ptx/builder.hpp"
#include "warpsmith/tile/tile.hpp"

namespace warpsmith::kernels::attention_sm90 {

/// A thread holds parts of two rows of a wgmma accumulator, 8 rows apart. The four lanes of a quad
/// hold the whole of them.
inline constexpr int thread_rows = 2;

/// Which of those rows holds a thread's value.
inline int row_of(const tile::Tile& sums, int value) {
  return sums.fragment.value().cell(0, value).row / 8;
}

/// The scale of the scores, times log2(e), as two factors. The softmax masks and takes maxima
/// before it multiplies by `slope`, so that must be positive and finite.
struct Scale {
  Reg prefactor;  ///< 1, unless the scale is negative, 0 or close to the largest f32.
  Reg slope;
};

/// Traps unless `scale` is finite.
Scale split_scale(ptx::Builder& k, Reg scale);

/// The softmax of a thread's rows, a chunk of scores at a time.
///
/// Each score is replaced by the weight 2^((score - peak) * slope). Any peak gives the same softmax
/// as long as no weight overflows, so the peak is raised to the row's maximum only when a weight
/// would exceed 256. That is rare after the first chunk, so most chunks need no shuffle and no
/// rescaling of the output.
///
/// The exponent is computed as (score - shift) * slope + addend. Usually the shift is 0 and the
/// addend is -peak * slope, so one fma does it. For a huge peak, the rounding of that addend would
/// alone make every weight 0 or infinite. The peak is then the shift, and each chunk takes the
/// branch that subtracts it.
class OnlineSoftmax {
 public:
  OnlineSoftmax(ptx::Builder& k, const tile::Tile& scores, const Scale& scale);

  /// Masks all but the first `columns(row)` scores of each row, which is an s32 of at least 1.
  void mask(const std::function<Expr(const Expr& row)>& columns) const;

  /// Turns the first chunk of new rows into weights. `masks` may call `mask`.
  void start(const ptx::Builder::Body& masks) const;

  /// Turns a later chunk into weights. `rescale` must follow.
  void extend() const;

  /// Rescales the output accumulated so far to match the current peaks.
  void rescale(const tile::Tile& output) const;

  /// One over the sum of each row's weights, or 0 for a row whose scores were all -inf.
  Regs normalizers() const;

 private:
  void apply_prefactor() const;
  void find_lane_maxima(Regs maxima) const;
  void set_peak(int row, Reg peak) const;
  void raise_peak(int row, Reg maximum) const;
  void subtract_shifts() const;
  void exponentiate() const;

  ptx::Builder& k;
  tile::Tile tile_;
  Regs scores_;
  Scale scale_;
  Regs shifts_;
  Regs addends_;
  Regs lane_sums_;
  Reg needs_branch_;  // Whether any row of the warp has a shift, or the scale has a prefactor.
  Reg took_branch_;   // Whether the last `extend` took the slow path.
  Regs corrections_;
};

}  // namespace warpsmith::kernels::attention_sm90
