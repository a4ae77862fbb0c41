#pragma once

#include "attention/scores.hpp"

namespace warpsmith::kernels::attention_sm90 {

using namespace attentions;

/// The softmax of a thread's rows, a chunk of scores at a time.
///
/// Each score is replaced by the weight 2^((score - peak) * slope). Any peak gives the same softmax
/// as long as no weight overflows, so the peak is raised to the row's maximum only when a weight
/// would exceed 256. That is rare after the first chunk, so most chunks need no shuffle and no
/// rescaling of the output. A row's peak depends on no other row, and so neither do its bits.
///
/// The exponent is computed as (score - shift) * slope + addend. Usually the shift is 0 and the
/// addend is -peak * slope, so one fma does it. For a huge peak, the rounding of that addend would
/// alone make every weight 0 or infinite. The peak is then the shift, and each chunk takes the
/// branch that subtracts it.
class OnlineSoftmax {
 public:
  OnlineSoftmax(ptx::Builder& k, const tile::Tile& scores, const Scale& scale);

  /// Turns the first chunk of new rows into weights. `masks` may call `mask_scores`.
  void start(const ptx::Builder::Body& masks) const;

  /// Turns a later chunk into weights. `rescale` must follow. `masks` runs if `needs_masks`, on
  /// which the warp must agree.
  void extend(const Expr& needs_masks, const ptx::Builder::Body& masks) const;

  /// Rescales the output accumulated so far to match the current peaks.
  void rescale(const tile::Tile& output) const;

  /// The sum of each row's weights.
  Regs sums() const;

  /// The natural logarithm of the sum of e^(scale * score) over a row, given its sum of weights.
  Expr log_sum_exp(int row, Reg sum) const;

 private:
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
