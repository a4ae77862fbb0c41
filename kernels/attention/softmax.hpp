#pragma once

#include "warpsmith/ptx/builder.hpp"

namespace warpsmith::kernels::attention_sm90 {

/// A thread holds parts of two rows of a wgmma accumulator, 8 rows apart. The four lanes of a quad
/// hold the whole of them.
inline constexpr int thread_rows = 2;

constexpr int row_of(int element) {
  return element / 2 % 2;
}

/// The softmax of a thread's rows, a chunk of scores at a time.
///
/// A score becomes the weight 2^(score * scale - offset), in place. Any offset gives the same
/// softmax, as long as no weight overflows, so it is the row's maximum as it was when last raised.
/// It is raised only once a weight would pass 256. That is rare after the first chunk, so most need
/// no shuffle and no rescaling of the output.
class OnlineSoftmax {
 public:
  /// `scale` is positive, and includes the factor log2(e).
  OnlineSoftmax(ptx::Builder& k, Regs scores, Reg scale, Reg lane);

  /// Leaves one of the thread's rows only its first `columns` scores, an s32 of at least 1.
  void mask(int row, const Expr& columns) const;

  /// Turns the first chunk of new rows into weights.
  void start() const;

  /// Turns a later chunk into weights. `rescale` must follow.
  void extend() const;

  /// Brings what was summed with earlier weights to the present offsets.
  void rescale(Regs output) const;

  /// One over the sum of each row's weights.
  Regs normalizers() const;

 private:
  Regs lane_maxima() const;
  void raise_offsets(Regs maxima) const;
  void exponentiate() const;

  ptx::Builder& k;
  Regs scores_;
  Reg scale_;
  Reg first_column_;
  Regs offsets_;
  Regs lane_sums_;
  Reg has_risen_;  // In any row of the warp, in the last `extend`.
  Regs corrections_;
};

}  // namespace warpsmith::kernels::attention_sm90
