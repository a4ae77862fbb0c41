#include "bench/workloads/gemm_reference.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace warpsmith::bench {
namespace {

// The multiplications that the host spends on a reference.
constexpr std::int64_t reference_budget = 100'000'000;

constexpr std::int64_t band_rows = 64;
constexpr double both_scales = fp8_scale * fp8_scale;

double sum_of_scaled_blocks(const GemmInputs& inputs, std::int64_t row, std::int64_t column,
                            std::span<const double> a_row) {
  const std::int64_t k = inputs.problem.k;
  double sum = 0;
  for (std::int64_t block = 0; block < inputs.blocks_in_row; ++block) {
    const std::int64_t first = block * block_size;
    const std::span terms = a_row.subspan(first, std::min(block_size, k - first));
    sum += inputs.b.dot(column * k + first, terms) *
           inputs.a_scales[row * inputs.blocks_in_row + block] *
           inputs.b_scales[column / block_size * inputs.blocks_in_row + block];
  }
  return sum;
}

}  // namespace

GemmReference::GemmReference(const GemmInputs& inputs)
    : inputs_(&inputs), rounding_(rounding_error(inputs.out_dtype)) {
  const std::int64_t m = inputs.problem.m;
  const std::int64_t k = inputs.problem.k;
  const std::int64_t elements = ceil_div(reference_budget, std::max<std::int64_t>(k, 1));
  const std::int64_t whole_rows = elements / std::max<std::int64_t>(inputs.columns, 1);
  const std::vector<std::int64_t> rows =
      sample_rows(m, std::max(whole_rows, ceil_div(m, band_rows)));
  const std::int64_t step = std::max<std::int64_t>(std::ssize(rows) * inputs.columns / elements, 1);
  std::mt19937_64 engine(m);
  std::uniform_int_distribution<std::int64_t> first_column(0, step - 1);
  for (const std::int64_t row : rows) {
    const std::vector<double> a_row = inputs.a.values(row * k, k);
    for (std::int64_t column = first_column(engine); column < inputs.columns; column += step) {
      sample_.push_back(evaluate(row, column, a_row));
    }
  }
}

GemmReference::Element GemmReference::evaluate(std::int64_t row, std::int64_t column,
                                               std::span<const double> a_row) const {
  const kernels::GemmProblem& problem = inputs_->problem;
  const std::int64_t group = row / (problem.m / inputs_->groups);
  const auto dot = [&](std::int64_t b_row) {
    return inputs_->b.dot((group * problem.n + b_row) * problem.k, a_row);
  };
  const std::int64_t index = row * inputs_->columns + column;
  if (inputs_->kind == GemmKind::fp8_blockwise) {
    return {index, sum_of_scaled_blocks(*inputs_, row, column, a_row), error_of_a_sum()};
  }
  const double sum = dot(column) * (is_fp8(inputs_->kind) ? both_scales : 1);
  if (inputs_->kind != GemmKind::swiglu) {
    return {index, sum, error_of_a_sum()};
  }
  const double up = dot(inputs_->columns + column);
  return {index, sum / (1 + std::exp(-sum)) * up,
          error_of_a_sum() * (1 + 1.1 * std::abs(up) + std::abs(sum))};
}

void GemmReference::compare(const HostArray& c) const {
  for (const Element& want : sample_) {
    compare(c, want);
  }
  // Unwritten elements are NaN. The whole output is scanned, because a sample could miss them.
  if (const std::int64_t index = c.find_not_finite(); index < c.size()) {
    const std::int64_t row = index / inputs_->columns;
    const std::int64_t k = inputs_->problem.k;
    compare(c, evaluate(row, index % inputs_->columns, inputs_->a.values(row * k, k)));
  }
}

void GemmReference::compare(const HostArray& c, const Element& want) const {
  const Tolerance tolerance = {rounding_ + 1e-5, want.absolute_tolerance};
  if (!tolerance.admits(c[want.index], want.value)) {
    report_mismatch("the float64 reference", want.index / inputs_->columns,
                    want.index % inputs_->columns, c[want.index], want.value);
  }
}

// The tensor core truncates each term to the last place of the running sum, whose magnitude is
// about the square root of its term count. For 8-bit floats that place is the 14th bit.
double GemmReference::error_of_a_sum() const {
  const auto k = static_cast<double>(inputs_->problem.k);
  if (!is_fp8(inputs_->kind)) {
    return std::ldexp(k, -17);
  }
  const double run = inputs_->kind == GemmKind::fp8_fast ? k : std::min(k, 128.0);
  return std::ldexp(k * (std::sqrt(run) + 8), -16) * both_scales + 0.01;
}

// A sum's magnitude is about sqrt(K), and cuBLAS may round partial sums to bf16. An unfused gate
// also rounds both of its factors, and multiplies the error of one by the other.
Tolerance GemmReference::between_libraries() const {
  const double typical_sum = std::sqrt(static_cast<double>(inputs_->problem.k));
  if (inputs_->kind == GemmKind::swiglu) {
    return {6 * rounding_error(bf16), typical_sum * typical_sum / 8};
  }
  return {2 * rounding_error(bf16),
          typical_sum / 32 + (is_fp8(inputs_->kind) ? 2 * error_of_a_sum() : 0)};
}

}  // namespace warpsmith::bench
