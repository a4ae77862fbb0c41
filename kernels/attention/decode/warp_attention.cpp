#include "attention/decode/warp_attention.hpp"

#include "attention/decode/cache.hpp"
#include "warpsmith/tile/operations.hpp"

namespace warpsmith::kernels::decoding {
namespace {

using tile::Scope;
using tile::Tile;

// One `ldmatrix.x4` reads a square of 16 x 16 elements, which is the right operand of two
// `mma.sync`. Their left operand is such a square too, in four registers.
constexpr int square = 16;
constexpr int left_registers = 4;

Tile square_at(const Tile& matrix, int row, int column) {
  const int panel_columns = matrix.memory->panels->box().columns;
  const int in_panel = column % panel_columns;
  return moved_by(matrix.tile({square, square}, 0, in_panel / square), row, column - in_panel);
}

}  // namespace

WarpAttention::WarpAttention(tile::Builder& k, const Tile& queries, const Scale& scale)
    : k(k), queries_(queries), scale_(scale) {
  output_ = tile::accumulator(k, Scope::warp, queries.shape);
  peaks_ = k.regs(f32, thread_rows, "peak");
  lane_sums_ = k.regs(f32, thread_rows, "lane_sum");
  for (int row = 0; row < thread_rows; ++row) {
    k.set(peaks_[row], -largest_float);
    k.set(lane_sums_[row], 0.0);
  }
}

void WarpAttention::attend(const Tile& keys, const Tile& values,
                           const std::function<Expr(const Expr& row)>& columns) const {
  const Tile scores = multiply_keys(keys);
  apply_prefactor(k.ptx(), scores, scale_);
  mask_scores(k.ptx(), scores, columns);
  turn_into_weights(scores);
  multiply_values(scores, values);
}

void WarpAttention::store(const tile::Pointer& records, int record_floats) const {
  const Expr lane = k.thread(Scope::warp);
  const tile::Pointer own_record = records + lane / 4 * record_floats;
  for (int value = 0; value < output_.regs.size(); value += 2) {
    const tile::Cell cell = output_.fragment->cell(0, value);
    k.store(own_record + lane % 4 * 2 + (cell.row * record_floats + cell.column),
            output_.regs.slice(value, 2));
  }
  for (int row = 0; row < thread_rows; ++row) {
    const Regs totals = k.regs(f32, 2, "totals");
    k.set(totals[0], peaks_[row]);
    k.set(totals[1], lane_sums_[row]);
    take_sum_of_quad(k.ptx(), totals[1]);
    k.store(own_record + (8 * row * record_floats + output_.shape.columns), totals, lane % 4 == 0);
  }
}

Tile WarpAttention::multiply_keys(const Tile& keys) const {
  const Tile scores = tile::accumulator(k, Scope::warp, {warp_rows, keys.shape.rows});
  for (int step = 0; step < keys.shape.columns / square; ++step) {
    const Tile left = {.dtype = keys.dtype,
                       .shape = {warp_rows, square},
                       .fragment = tile::mma_a(keys.dtype),
                       .regs = queries_.regs.slice(step * left_registers, left_registers)};
    for (int key = 0; key < keys.shape.rows; key += square) {
      multiply_square(scores, key, left, square_at(keys, key, step * square));
    }
  }
  return scores;
}

// The peak is subtracted before the scale is applied, which is exact even for huge scores.
void WarpAttention::turn_into_weights(const Tile& scores) const {
  const Regs maxima = k.regs(f32, thread_rows, "maximum");
  const Regs corrections = k.regs(f32, thread_rows, "correction");
  find_lane_maxima(k.ptx(), scores, maxima);
  for (int row = 0; row < thread_rows; ++row) {
    take_maximum_of_quad(k.ptx(), maxima[row]);
    const Reg peak = k.let(max(peaks_[row], maxima[row]));
    k.set(corrections[row], math::exp2((peaks_[row] - peak) * scale_.slope));
    k.set(peaks_[row], peak);
    k.set(lane_sums_[row], lane_sums_[row] * corrections[row]);
  }
  for (int i = 0; i < scores.regs.size(); ++i) {
    const int row = row_of(scores, i);
    k.set(scores.regs[i], math::exp2((scores.regs[i] - peaks_[row]) * scale_.slope));
    k.set(lane_sums_[row], lane_sums_[row] + scores.regs[i]);
  }
  tile::assign(k, output_,
               [&](int i) { return output_.regs[i] * corrections[row_of(output_, i)]; });
}

// Two accumulators side by side have the fragment of one left operand.
void WarpAttention::multiply_values(const Tile& weights, const Tile& values) const {
  for (int step = 0; step < values.shape.rows / square; ++step) {
    const Tile left = k.registers(values.dtype, tile::mma_a(values.dtype));
    const int first = step * left.fragment->values();
    tile::assign(k, left, [&](int i) { return cast(left.dtype, weights.regs[first + i]); });
    for (int column = 0; column < values.shape.columns; column += square) {
      multiply_square(output_, column, left, square_at(values, step * square, column).transposed());
    }
  }
}

void WarpAttention::multiply_square(const Tile& sums, int first_column, const Tile& left,
                                    const Tile& right) const {
  const Tile held = k.registers(right.dtype, tile::mma_b(right.dtype).repeated({2, 1}));
  tile::copy(k, Scope::warp, held, right, {.family = "ldmatrix"});
  const tile::Fragment fragment = tile::mma_accumulator().repeated({1, 2});
  const Regs own = sums.regs.slice(first_column / square * fragment.values(), fragment.values());
  tile::mma(k, Scope::warp, {f32, {square, square}, {}, fragment, own}, left, held);
}

}  // namespace warpsmith::kernels::decoding
