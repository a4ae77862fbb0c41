#include "softmax.hpp"

#include <array>
#include <limits>

namespace warpsmith::kernels::attention_sm90 {
namespace {

// Weights of up to 2^8 are far inside the range of f16.
constexpr double largest_exponent = 8;

// Counted from the thread's first.
constexpr int column_of(int element) {
  return element / 4 * 8 + element % 2;
}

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

OnlineSoftmax::OnlineSoftmax(ptx::Builder& k, Regs scores, Reg scale, Reg lane)
    : k(k),
      scores_(scores),
      scale_(scale),
      first_column_(k.let(cast(s32, lane % 4 * 2), "first_column")),
      offsets_(k.regs(f32, thread_rows, "offset")),
      lane_sums_(k.regs(f32, thread_rows, "lane_sum")),
      has_risen_(k.reg(pred, "has_risen")),
      corrections_(k.regs(f32, thread_rows, "correction")) {}

void OnlineSoftmax::mask(int row, const Expr& columns) const {
  const Reg end = k.let(columns - first_column_);
  for (int i = 0; i < scores_.size(); ++i) {
    if (row_of(i) == row) {
      k.when(end <= column_of(i)) << ptx::mov.f32(scores_[i],
                                                  -std::numeric_limits<float>::infinity());
    }
  }
}

void OnlineSoftmax::start() const {
  const Regs maxima = lane_maxima();
  for (int row = 0; row < thread_rows; ++row) {
    reduce_over_quad(k, maxima[row], max);
    k.set(offsets_[row], maxima[row]);
    k.set(lane_sums_[row], 0.0);
  }
  exponentiate();
}

void OnlineSoftmax::extend() const {
  const Regs maxima = lane_maxima();
  k.set(has_risen_, max(maxima[0] - offsets_[0], maxima[1] - offsets_[1]) > largest_exponent);
  k << ptx::vote.sync.any.pred(has_risen_, has_risen_, -1);
  k.if_(has_risen_, [&] { raise_offsets(maxima); });
  exponentiate();
}

void OnlineSoftmax::rescale(Regs output) const {
  k.if_(has_risen_, [&] {
    for (int i = 0; i < output.size(); ++i) {
      k.set(output[i], output[i] * corrections_[row_of(i)]);
    }
  });
}

Regs OnlineSoftmax::normalizers() const {
  const Regs normalizers = k.regs(f32, thread_rows, "normalizer");
  for (int row = 0; row < thread_rows; ++row) {
    k.set(normalizers[row], lane_sums_[row]);
    reduce_over_quad(k, normalizers[row], sum);
    k << ptx::rcp.approx.ftz.f32(normalizers[row], normalizers[row]);
  }
  return normalizers;
}

// Scaled. Even and odd columns go apart, so that no `max` waits for the one before it.
Regs OnlineSoftmax::lane_maxima() const {
  const Regs partial = k.regs(f32, 2 * thread_rows);
  for (int i = 0; i < scores_.size(); ++i) {
    const Reg so_far = partial[i % partial.size()];
    k.set(so_far, i < partial.size() ? scores_[i] : max(so_far, scores_[i]));
  }
  const Regs maxima = k.regs(f32, thread_rows, "maximum");
  for (int row = 0; row < thread_rows; ++row) {
    k.set(maxima[row], max(partial[2 * row], partial[2 * row + 1]) * scale_);
  }
  return maxima;
}

void OnlineSoftmax::raise_offsets(Regs maxima) const {
  for (int row = 0; row < thread_rows; ++row) {
    reduce_over_quad(k, maxima[row], max);
    const Reg raised = k.let(max(offsets_[row], maxima[row]));
    k << ptx::ex2.approx.ftz.f32(corrections_[row], k.let(offsets_[row] - raised));
    k.set(lane_sums_[row], lane_sums_[row] * corrections_[row]);
    k.set(offsets_[row], raised);
  }
}

void OnlineSoftmax::exponentiate() const {
  const std::array addends = {k.let(-offsets_[0]), k.let(-offsets_[1])};
  for (int i = 0; i < scores_.size(); ++i) {
    const int row = row_of(i);
    k << ptx::fma.rn.f32(scores_[i], scores_[i], scale_, addends.at(row));
    k << ptx::ex2.approx.ftz.f32(scores_[i], scores_[i]);
    k.set(lane_sums_[row], lane_sums_[row] + scores_[i]);
  }
}

}  // namespace warpsmith::kernels::attention_sm90
