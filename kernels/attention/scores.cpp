#include "attention/scores.hpp"

#include <array>
#include <numbers>

namespace warpsmith::kernels::attentions {
namespace {

void reduce_over_quad(ptx::Builder& k, Reg value, Expr (*combine)(const Expr&, const Expr&)) {
  const Reg other = k.reg(f32);
  for (const int distance : {1, 2}) {
    k << ptx::shfl.sync.bfly.b32(other, value, distance, 31, -1);
    k.set(value, combine(value, other));
  }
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

void apply_prefactor(ptx::Builder& k, const tile::Tile& scores, const Scale& scale) {
  for (const Reg score : scores.regs) {
    k.set(score, score * scale.prefactor);
  }
}

void mask_scores(ptx::Builder& k, const tile::Tile& scores,
                 const std::function<Expr(const Expr& row)>& columns) {
  const tile::Fragment& fragment = scores.fragment.value();
  const Reg thread = k.let(ptx::tid.x % fragment.threads());
  const Reg first_row = k.let(fragment.rows().offset({thread, 0}));
  const Reg first_column = k.let(cast(s32, fragment.columns().offset({thread, 0})));
  const std::array ends = {k.let(columns(first_row) - first_column),
                           k.let(columns(first_row + 8) - first_column)};
  for (int i = 0; i < scores.regs.size(); ++i) {
    k.when(ends.at(row_of(scores, i)) <= fragment.cell(0, i).column)
        << ptx::mov.f32(scores.regs[i], -std::numeric_limits<float>::infinity());
  }
}

// Even and odd columns have separate maxima, so that no `max` depends on the previous one.
void find_lane_maxima(ptx::Builder& k, const tile::Tile& scores, Regs maxima) {
  const Regs partial = k.regs(f32, 2 * thread_rows);
  for (int i = 0; i < scores.regs.size(); ++i) {
    const Reg so_far = partial[i % partial.size()];
    k.set(so_far, i < partial.size() ? scores.regs[i] : max(so_far, scores.regs[i]));
  }
  for (int row = 0; row < thread_rows; ++row) {
    k.set(maxima[row], max(partial[2 * row], partial[2 * row + 1]));
  }
}

void take_maximum_of_quad(ptx::Builder& k, Reg value) {
  reduce_over_quad(k, value, max);
}

void take_sum_of_quad(ptx::Builder& k, Reg value) {
  reduce_over_quad(k, value, [](const Expr& a, const Expr& b) { return a + b; });
}

Expr normalizer_of(Reg sum) {
  return select(sum == 0.0, 0.0, math::rcp(sum));
}

}  // namespace warpsmith::kernels::attentions
