#include "attention/softmax.hpp"

#include <numbers>

namespace warpsmith::kernels::attention_sm90 {
namespace {

// Weights of up to 2^8 are far inside the range of f16.
constexpr double largest_exponent = 8;

// An addend below this has a rounding error of at most 2^-13, too small for a 16-bit weight.
constexpr double largest_addend = 4096;

}  // namespace

OnlineSoftmax::OnlineSoftmax(ptx::Builder& k, const tile::Tile& scores, const Scale& scale)
    : k(k), tile_(scores), scores_(scores.regs), scale_(scale) {
  shifts_ = k.regs(f32, thread_rows, "shift");
  addends_ = k.regs(f32, thread_rows, "addend");
  lane_sums_ = k.regs(f32, thread_rows, "lane_sum");
  needs_branch_ = k.reg(pred, "needs_branch");
  took_branch_ = k.reg(pred, "took_branch");
  corrections_ = k.regs(f32, thread_rows, "correction");
}

// A peak is never -inf, so a score of -inf has the weight 0 even before any finite one.
void OnlineSoftmax::start(const ptx::Builder::Body& masks) const {
  k.if_(scale_.prefactor != 1.0, [&] { apply_prefactor(k, tile_, scale_); });
  masks();
  const Regs maxima = k.regs(f32, thread_rows, "maximum");
  find_lane_maxima(k, tile_, maxima);
  for (int row = 0; row < thread_rows; ++row) {
    take_maximum_of_quad(k, maxima[row]);
    set_peak(row, k.let(max(maxima[row], -largest_float)));
    k.set(lane_sums_[row], 0.0);
  }
  subtract_shifts();
  exponentiate();
}

void OnlineSoftmax::extend(const Expr& needs_masks, const ptx::Builder::Body& masks) const {
  const Regs maxima = k.regs(f32, thread_rows, "maximum");
  find_lane_maxima(k, tile_, maxima);
  const auto exponent = [&](int row) {
    return math::fma(maxima[row], scale_.slope, addends_[row]);
  };
  k.set(took_branch_,
        max(exponent(0), exponent(1)) > largest_exponent || needs_branch_ || needs_masks);
  k << ptx::vote.sync.any.pred(took_branch_, took_branch_, -1);
  k.if_(took_branch_, [&] {
    k.if_(scale_.prefactor != 1.0, [&] {
      apply_prefactor(k, tile_, scale_);
      find_lane_maxima(k, tile_, maxima);
    });
    if (known(needs_masks) != 0) {
      k.if_(needs_masks, [&] {
        masks();
        find_lane_maxima(k, tile_, maxima);
      });
    }
    for (int row = 0; row < thread_rows; ++row) {
      take_maximum_of_quad(k, maxima[row]);
      raise_peak(row, maxima[row]);
    }
    subtract_shifts();
  });
  exponentiate();
  // No sum is negative, so this event never fires. But unless something needs the weights here,
  // ptxas moves the exponentials below the wait for the product that is meant to hide them.
  k.when(min(lane_sums_[0], lane_sums_[1]) < 0.0) << ptx::pmevent(0);
}

void OnlineSoftmax::rescale(const tile::Tile& output) const {
  k.if_(took_branch_, [&] {
    for (int i = 0; i < output.regs.size(); ++i) {
      k.set(output.regs[i], output.regs[i] * corrections_[row_of(output, i)]);
    }
  });
}

Regs OnlineSoftmax::sums() const {
  const Regs sums = k.regs(f32, thread_rows, "sum");
  for (int row = 0; row < thread_rows; ++row) {
    k.set(sums[row], lane_sums_[row]);
    take_sum_of_quad(k, sums[row]);
  }
  return sums;
}

Expr OnlineSoftmax::log_sum_exp(int row, Reg sum) const {
  return math::fma(shifts_[row], scale_.slope * std::numbers::ln2,
                   (math::log2(sum) - addends_[row]) * std::numbers::ln2);
}

void OnlineSoftmax::set_peak(int row, Reg peak) const {
  const Reg addend = k.let(-peak * scale_.slope);
  const Reg is_huge = k.let(math::abs(addend) >= largest_addend);
  k.set(shifts_[row], select(is_huge, peak, 0.0));
  k.set(addends_[row], select(is_huge, 0.0, addend));
}

void OnlineSoftmax::raise_peak(int row, Reg maximum) const {
  const Reg old_shift = k.let(shifts_[row]);
  const Reg old_addend = k.let(addends_[row]);
  k.if_(math::fma(maximum - old_shift, scale_.slope, old_addend) > largest_exponent,
        [&] { set_peak(row, maximum); });
  const Expr change = math::fma(old_shift - shifts_[row], scale_.slope, addends_[row] - old_addend);
  k.set(corrections_[row], math::exp2(change));
  k.set(lane_sums_[row], lane_sums_[row] * corrections_[row]);
}

void OnlineSoftmax::subtract_shifts() const {
  k.set(needs_branch_, shifts_[0] != 0.0 || shifts_[1] != 0.0 || scale_.prefactor != 1.0);
  k << ptx::vote.sync.any.pred(needs_branch_, needs_branch_, -1);
  k.if_(needs_branch_, [&] {
    for (int i = 0; i < scores_.size(); ++i) {
      k.set(scores_[i], scores_[i] - shifts_[row_of(tile_, i)]);
    }
  });
}

void OnlineSoftmax::exponentiate() const {
  for (int i = 0; i < scores_.size(); ++i) {
    const int row = row_of(tile_, i);
    k << ptx::fma.rn.f32(scores_[i], scores_[i], scale_.slope, addends_[row]);
    k << ptx::ex2.approx.ftz.f32(scores_[i], scores_[i]);
    k.set(lane_sums_[row], lane_sums_[row] + scores_[i]);
  }
}

}  // namespace warpsmith::kernels::attention_sm90
