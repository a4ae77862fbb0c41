#include "attention/softmax.hpp"

#include <array>
#include <limits>
#include <numbers>

namespace warpsmith::kernels::attention_sm90 {
namespace {

// Weights of up to 2^8 are far inside the range of f16.
constexpr double largest_exponent = 8;

// An addend below this has a rounding error of at most 2^-13, too small for a 16-bit weight.
constexpr double largest_addend = 4096;

constexpr double largest_float = std::numeric_limits<float>::max();

void reduce_over_quad(ptx::Builder& k, Reg value, Expr (*combine)(const Expr&, const Expr&)) {
  const Reg other = k.reg(f32);
  for (const int distance : {1, 2}) {
    k << ptx::shfl.sync.bfly.b32(other, value, distance, 31, -1);
    k.set(value, combine(value, other));
  }
}

Expr sum(const Expr& a, const Expr& b) {
  return a + b;
}

}  // namespace

Scale split_scale(ptx::Builder& k, Reg scale) {
  const Reg size = k.let(math::abs(scale));
  k.when(!(size <= largest_float)) << ptx::trap();
  const Reg is_zero = k.let(size == 0.0);
  const Reg is_huge = k.let(size > largest_float / 2);
  const Reg prefactor = k.let(select(is_zero, 0.0, select(is_huge, 2.0, 1.0)), "prefactor");
  k << ptx::copysign.f32(prefactor, scale, prefactor);
  const Expr rest = select(is_zero, 1.0, select(is_huge, size * 0.5, size));
  return {prefactor, k.let(rest * std::numbers::log2e, "slope")};
}

OnlineSoftmax::OnlineSoftmax(ptx::Builder& k, const tile::Tile& scores, const Scale& scale)
    : k(k), tile_(scores), scores_(scores.regs), scale_(scale) {
  shifts_ = k.regs(f32, thread_rows, "shift");
  addends_ = k.regs(f32, thread_rows, "addend");
  lane_sums_ = k.regs(f32, thread_rows, "lane_sum");
  needs_branch_ = k.reg(pred, "needs_branch");
  took_branch_ = k.reg(pred, "took_branch");
  corrections_ = k.regs(f32, thread_rows, "correction");
}

void OnlineSoftmax::mask(const std::function<Expr(const Expr& row)>& columns) const {
  const tile::Fragment& fragment = tile_.fragment.value();
  const Reg thread = k.let(ptx::tid.x % fragment.threads());
  const Reg first_row = k.let(fragment.rows().offset({thread, 0}));
  const Reg first_column = k.let(cast(s32, fragment.columns().offset({thread, 0})));
  const std::array ends = {k.let(columns(first_row) - first_column),
                           k.let(columns(first_row + 8) - first_column)};
  for (int i = 0; i < scores_.size(); ++i) {
    k.when(ends.at(row_of(tile_, i)) <= fragment.cell(0, i).column)
        << ptx::mov.f32(scores_[i], -std::numeric_limits<float>::infinity());
  }
}

// A peak is never -inf, so a score of -inf has the weight 0 even before any finite one.
void OnlineSoftmax::start(const ptx::Builder::Body& masks) const {
  k.if_(scale_.prefactor != 1.0, [&] { apply_prefactor(); });
  masks();
  const Regs maxima = k.regs(f32, thread_rows, "maximum");
  find_lane_maxima(maxima);
  for (int row = 0; row < thread_rows; ++row) {
    reduce_over_quad(k, maxima[row], max);
    set_peak(row, k.let(max(maxima[row], -largest_float)));
    k.set(lane_sums_[row], 0.0);
  }
  subtract_shifts();
  exponentiate();
}

void OnlineSoftmax::extend() const {
  const Regs maxima = k.regs(f32, thread_rows, "maximum");
  find_lane_maxima(maxima);
  const auto exponent = [&](int row) {
    return math::fma(maxima[row], scale_.slope, addends_[row]);
  };
  k.set(took_branch_, max(exponent(0), exponent(1)) > largest_exponent || needs_branch_);
  k << ptx::vote.sync.any.pred(took_branch_, took_branch_, -1);
  k.if_(took_branch_, [&] {
    k.if_(scale_.prefactor != 1.0, [&] {
      apply_prefactor();
      find_lane_maxima(maxima);
    });
    for (int row = 0; row < thread_rows; ++row) {
      reduce_over_quad(k, maxima[row], max);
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

Regs OnlineSoftmax::normalizers() const {
  const Regs normalizers = k.regs(f32, thread_rows, "normalizer");
  for (int row = 0; row < thread_rows; ++row) {
    k.set(normalizers[row], lane_sums_[row]);
    reduce_over_quad(k, normalizers[row], sum);
    k.set(normalizers[row], select(normalizers[row] == 0.0, 0.0, math::rcp(normalizers[row])));
  }
  return normalizers;
}

void OnlineSoftmax::apply_prefactor() const {
  for (const Reg score : scores_) {
    k.set(score, score * scale_.prefactor);
  }
}

// Even and odd columns have separate maxima, so that no `max` depends on the previous one.
void OnlineSoftmax::find_lane_maxima(Regs maxima) const {
  const Regs partial = k.regs(f32, 2 * thread_rows);
  for (int i = 0; i < scores_.size(); ++i) {
    const Reg so_far = partial[i % partial.size()];
    k.set(so_far, i < partial.size() ? scores_[i] : max(so_far, scores_[i]));
  }
  for (int row = 0; row < thread_rows; ++row) {
    k.set(maxima[row], max(partial[2 * row], partial[2 * row + 1]));
  }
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
  k.if_(math::fma(maximum - old_shift, scale_.slope, old_addend) > 0.0,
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
