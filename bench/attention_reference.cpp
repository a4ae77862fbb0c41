#include "attention_reference.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace warpsmith::bench {
namespace {

// The multiplications that the host spends on a reference.
constexpr std::int64_t reference_budget = 1'000'000'000;

// Rows are counted through all batches and heads.
class Reference {
 public:
  explicit Reference(const AttentionCase& inputs)
      : problem_(inputs.problem),
        scale_(inputs.scale ? *inputs.scale : 1 / std::sqrt(problem_.head_size)),
        q_(inputs.q.floats()),
        k_(inputs.k.floats()),
        v_(inputs.v.floats()) {}

  void compare_row(std::int64_t row, const HostArray& out) const {
    const std::vector<double> weights = softmax(row);
    const double rounding = rounding_error(problem_.dtype);
    for (std::int64_t column = 0; column < problem_.head_size; ++column) {
      double sum = 0;
      double magnitude = 0;
      for (std::size_t key = 0; key < weights.size(); ++key) {
        const double term = weights[key] * v_[start_of_key(row, key) + column];
        sum += term;
        magnitude += std::abs(term);
      }
      // The kernel rounds each weight, and then the sum. In f16 a small weight is subnormal too.
      const Tolerance tolerance = {rounding,
                                   1.25 * rounding * magnitude + std::ldexp(weights.size(), -24)};
      const double got = out[row * problem_.head_size + column];
      if (!tolerance.admits(got, sum)) {
        report_mismatch("the float64 reference", row, column, got, sum);
      }
    }
  }

 private:
  std::size_t start_of_key(std::int64_t row, std::size_t key) const {
    const std::int64_t kv_head = row / problem_.queries / (problem_.heads / problem_.kv_heads);
    return (kv_head * problem_.keys + key) * problem_.head_size;
  }

  std::vector<double> softmax(std::int64_t row) const {
    const std::int64_t query = row % problem_.queries;
    std::vector<double> weights(problem_.causal ? std::min(problem_.keys, query + 1)
                                                : problem_.keys);
    for (std::size_t key = 0; key < weights.size(); ++key) {
      for (std::int64_t i = 0; i < problem_.head_size; ++i) {
        weights[key] += scale_ * q_[row * problem_.head_size + i] * k_[start_of_key(row, key) + i];
      }
    }
    const double largest = std::ranges::max(weights);
    for (double& weight : weights) {
      weight = std::exp(weight - largest);
    }
    const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (double& weight : weights) {
      weight /= sum;
    }
    return weights;
  }

  kernels::AttentionProblem problem_;
  double scale_;
  std::vector<float> q_;
  std::vector<float> k_;
  std::vector<float> v_;
};

HostArray random_heads(const kernels::AttentionProblem& problem, std::int64_t rows, unsigned seed) {
  return HostArray::random(problem.dtype, problem.batch * rows * problem.head_size, seed);
}

}  // namespace

AttentionCase::AttentionCase(const kernels::AttentionProblem& problem, std::optional<float> scale)
    : problem(problem),
      scale(scale),
      q(random_heads(problem, problem.heads * problem.queries, 1)),
      k(random_heads(problem, problem.kv_heads * problem.keys, 2)),
      v(random_heads(problem, problem.kv_heads * problem.keys, 3)) {}

HostArray AttentionCase::verify(const Stream& stream) const {
  const std::int64_t rows = problem.batch * problem.heads * problem.queries;
  const std::array inputs = upload(stream.device());
  const GuardedOutput output(stream.device(), problem.dtype, rows, problem.head_size);
  launch(stream, inputs, output.tensor().data);
  stream.synchronize();
  HostArray out = output.download();

  const Reference reference(*this);
  const std::int64_t count =
      std::min(rows, ceil_div(reference_budget, 2 * problem.keys * problem.head_size));
  std::mt19937_64 engine(rows);
  for (std::int64_t i = 0; i < count; ++i) {
    reference.compare_row(count == rows ? i : static_cast<std::int64_t>(engine() % rows), out);
  }
  // What the kernel did not write is NaN, which a sample could miss.
  for (std::int64_t i = 0; i < out.size(); ++i) {
    if (!std::isfinite(out[i])) {
      reference.compare_row(i / problem.head_size, out);
    }
  }
  return out;
}

std::array<Buffer, 3> AttentionCase::upload(const Device& device) const {
  return {q.upload(device), k.upload(device), v.upload(device)};
}

void AttentionCase::launch(const Stream& stream, const std::array<Buffer, 3>& inputs,
                           void* out) const {
  const Extents q_shape = {problem.batch, problem.heads, problem.queries, problem.head_size};
  const Extents k_shape = {problem.batch, problem.kv_heads, problem.keys, problem.head_size};
  kernels::attention(
      stream, inputs[0].tensor(problem.dtype, q_shape), inputs[1].tensor(problem.dtype, k_shape),
      inputs[2].tensor(problem.dtype, k_shape),
      {out, stream.device().info().id, problem.dtype, q_shape}, {problem.causal, scale});
}

}  // namespace warpsmith::bench
