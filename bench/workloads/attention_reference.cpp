#include "bench/workloads/attention_reference.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace warpsmith::bench {
namespace {

// The multiplications that the host spends on a reference.
constexpr std::int64_t attention_budget = 500'000'000;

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
  const std::array inputs = upload(stream.device());
  HostArray out = output_of(stream, [&](void* address) { launch(stream, inputs, address); });
  AttentionReference(*this).compare(out);
  return out;
}

HostArray AttentionCase::output_of(const Stream& stream,
                                   const std::function<void(void*)>& launch) const {
  const GuardedOutput output(stream.device(), problem.dtype,
                             problem.batch * problem.heads * problem.queries, problem.head_size);
  launch(output.tensor().data);
  stream.synchronize();
  return output.download();
}

std::array<Buffer, 3> AttentionCase::upload(const Device& device) const {
  return {q.upload(device), k.upload(device), v.upload(device)};
}

std::vector<Tensor> AttentionCase::tensors(const std::array<Buffer, 3>& inputs, void* out) const {
  const Extents q_shape = {problem.batch, problem.heads, problem.queries, problem.head_size};
  const Extents k_shape = {problem.batch, problem.kv_heads, problem.keys, problem.head_size};
  const Tensor queries = inputs[0].tensor(problem.dtype, q_shape);
  return {queries,
          inputs[1].tensor(problem.dtype, k_shape),
          inputs[2].tensor(problem.dtype, k_shape),
          {out, queries.device, problem.dtype, q_shape}};
}

double AttentionCase::scale_in_use() const {
  return scale ? *scale : 1 / std::sqrt(problem.head_size);
}

void AttentionCase::launch(const Stream& stream, const std::array<Buffer, 3>& inputs,
                           void* out) const {
  const std::vector<Tensor> all = tensors(inputs, out);
  kernels::attention(stream, all[0], all[1], all[2], all[3], {problem.causal, scale});
}

AttentionReference::AttentionReference(const AttentionCase& inputs)
    : inputs_(&inputs), problem_(inputs.problem) {
  const std::int64_t cost_of_row =
      std::max<std::int64_t>(2 * problem_.keys * problem_.head_size, 1);
  for (const std::int64_t row : sample_rows(problem_.batch * problem_.heads * problem_.queries,
                                            ceil_div(attention_budget, cost_of_row))) {
    sample_[row] = evaluate(row);
  }
}

void AttentionReference::compare(const HostArray& out) const {
  for (const auto& [row, want] : sample_) {
    compare_row(out, row, want);
  }
  // Unwritten elements are NaN. The whole output is scanned, because a sample could miss them.
  if (const std::int64_t index = out.find_not_finite(); index < out.size()) {
    const std::int64_t row = index / problem_.head_size;
    compare_row(out, row, evaluate(row));
  }
}

std::int64_t AttentionReference::start_of_key(std::int64_t row, std::size_t key) const {
  const std::int64_t kv_head = row / problem_.queries / (problem_.heads / problem_.kv_heads);
  return (kv_head * problem_.keys + static_cast<std::int64_t>(key)) * problem_.head_size;
}

std::vector<double> AttentionReference::softmax(std::int64_t row) const {
  const std::vector<double> query = inputs_->q.values(row * problem_.head_size, problem_.head_size);
  const double scale = inputs_->scale_in_use();
  std::vector<double> weights(problem_.causal ? std::min(problem_.keys, row % problem_.queries + 1)
                                              : problem_.keys);
  for (std::size_t key = 0; key < weights.size(); ++key) {
    weights[key] = scale * inputs_->k.dot(start_of_key(row, key), query);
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

AttentionReference::Row AttentionReference::evaluate(std::int64_t row) const {
  const std::vector<double> weights = softmax(row);
  // The kernel rounds each weight, and then the sum. In f16 a small weight is subnormal too.
  const double error_of_a_term = 1.25 * rounding_error(problem_.dtype);
  Row want = {std::vector<double>(problem_.head_size),
              std::vector<double>(problem_.head_size, std::ldexp(weights.size(), -24))};
  for (std::size_t key = 0; key < weights.size(); ++key) {
    const std::vector<double> value = inputs_->v.values(start_of_key(row, key), problem_.head_size);
    for (std::size_t column = 0; column < value.size(); ++column) {
      const double term = weights[key] * value[column];
      want.values[column] += term;
      want.absolute_tolerances[column] += error_of_a_term * std::abs(term);
    }
  }
  return want;
}

void AttentionReference::compare_row(const HostArray& out, std::int64_t row,
                                     const Row& want) const {
  const double rounding = rounding_error(problem_.dtype);
  for (std::int64_t column = 0; column < problem_.head_size; ++column) {
    const double got = out[row * problem_.head_size + column];
    if (!Tolerance{rounding, want.absolute_tolerances[column]}.admits(got, want.values[column])) {
      report_mismatch("the float64 reference", row, column, got, want.values[column]);
    }
  }
}

}  // namespace warpsmith::bench
