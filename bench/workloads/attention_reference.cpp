#include "bench/workloads/attention_reference.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace warpsmith::bench {
namespace {

// The multiplications that the host spends on a reference.
constexpr std::int64_t attention_budget = 500'000'000;

// The log-sum-exp has only the errors of f32: those of the scores, and of the approximate 2^x.
constexpr Tolerance lse_tolerance = {1e-5, 2e-4};

HostArray random_heads(const kernels::AttentionProblem& problem, std::int64_t rows, unsigned seed) {
  return HostArray::random(problem.dtype, problem.batch * rows * problem.head_size, seed);
}

std::int64_t query_rows(const kernels::AttentionProblem& problem) {
  return problem.batch * problem.heads * problem.queries;
}

double log_sum_exp(const std::vector<double>& scores) {
  if (scores.empty()) {
    return -std::numeric_limits<double>::infinity();
  }
  const double largest = std::ranges::max(scores);
  double sum = 0;
  for (const double score : scores) {
    sum += std::exp(score - largest);
  }
  return largest + std::log(sum);
}

// It does not go through the log-sum-exp, in which a huge score would swallow the sum.
std::vector<double> softmax_of(std::vector<double> scores) {
  const double largest = scores.empty() ? 0 : std::ranges::max(scores);
  double sum = 0;
  for (double& score : scores) {
    score = std::exp(score - largest);
    sum += score;
  }
  for (double& weight : scores) {
    weight /= sum;
  }
  return scores;
}

}  // namespace

AttentionOutputs::AttentionOutputs(const Device& device, const kernels::AttentionProblem& problem)
    : shape_{problem.batch, problem.heads, problem.queries, problem.head_size},
      out_(device, problem.dtype, query_rows(problem), problem.head_size) {
  if (problem.has_lse) {
    lse_.emplace(device, f32, query_rows(problem), 1);
  }
}

std::vector<Tensor> AttentionOutputs::among(std::vector<Tensor> inputs) const {
  inputs.insert(inputs.begin() + 3, out_.tensor())->shape = shape_;
  if (lse_) {
    inputs.emplace_back(lse_->tensor()).shape = {shape_[0], shape_[1], shape_[2]};
  }
  return inputs;
}

AttentionResults AttentionOutputs::download(const Stream& stream) const {
  stream.synchronize();
  return {out_.download(), lse_ ? std::optional(lse_->download()) : std::nullopt};
}

AttentionCase::AttentionCase(const kernels::AttentionProblem& problem, std::optional<float> scale)
    : problem(problem),
      scale(scale),
      q(random_heads(problem, problem.heads * problem.queries, 1)),
      k(random_heads(problem, problem.kv_heads * problem.keys, 2)),
      v(random_heads(problem, problem.kv_heads * problem.keys, 3)) {}

AttentionResults AttentionCase::run(const Stream& stream, const Tuning* tuning) const {
  const AttentionOutputs outputs(stream.device(), problem);
  const std::vector<Tensor> all = outputs.among(upload(stream.device()));
  kernels::AttentionOptions options = {.causal = problem.causal,
                                       .scale = scale,
                                       .tuning = tuning,
                                       .bottom_right = problem.bottom_right};
  if (problem.has_offsets) {
    options.offsets = {all[4], all[5]};
  }
  if (problem.has_lse) {
    options.lse = all.back();
  }
  kernels::attention(stream, all[0], all[1], all[2], all[3], options);
  return outputs.download(stream);
}

HostArray AttentionCase::verify(const Stream& stream) const {
  const AttentionResults results = run(stream);
  AttentionReference(*this).compare(results);
  return results.out;
}

std::vector<Tensor> AttentionCase::upload(const Device& device) const {
  const Extents of_keys = {problem.batch, problem.kv_heads, problem.keys, problem.head_size};
  std::vector tensors = {
      upload_tensor(device, q, {problem.batch, problem.heads, problem.queries, problem.head_size}),
      upload_tensor(device, k, of_keys), upload_tensor(device, v, of_keys)};
  if (problem.has_offsets) {
    tensors.push_back(upload_tensor(device, query_offsets));
    tensors.push_back(upload_tensor(device, key_offsets));
  }
  return tensors;
}

double AttentionCase::scale_in_use() const {
  return scale ? *scale : 1 / std::sqrt(problem.head_size);
}

AttentionCase::Keys AttentionCase::keys_seen_by(std::int64_t row) const {
  const std::int64_t head = row / problem.queries;
  std::int64_t query = row % problem.queries;
  std::int64_t queries = problem.queries;
  Keys keys = {head / (problem.heads / problem.kv_heads) * problem.keys,
               lengths.empty() ? problem.keys : lengths[head / problem.heads]};
  if (problem.has_offsets) {
    const auto next = std::ranges::upper_bound(query_offsets, query) - query_offsets.begin();
    if (next == 0 || next == std::ssize(query_offsets)) {
      return {};
    }
    query -= query_offsets[next - 1];
    queries = query_offsets[next] - query_offsets[next - 1];
    keys = {keys.first + key_offsets[next - 1], key_offsets[next] - key_offsets[next - 1]};
  }
  if (problem.causal) {
    const std::int64_t last = query + (problem.bottom_right ? keys.count - queries : 0);
    keys.count = std::clamp<std::int64_t>(last + 1, 0, keys.count);
  }
  return keys;
}

Tensor upload_tensor(const Device& device, const HostArray& values, const Extents& shape) {
  return values.upload(device).tensor(values.dtype(), shape);
}

Tensor upload_tensor(const Device& device, const std::vector<std::int32_t>& values) {
  return device.upload(values).tensor(s32, {std::ssize(values)});
}

AttentionReference::AttentionReference(const AttentionCase& inputs)
    : inputs_(&inputs), problem_(inputs.problem) {
  const std::int64_t cost_of_row =
      std::max<std::int64_t>(2 * problem_.keys * problem_.head_size, 1);
  for (const std::int64_t row :
       sample_rows(query_rows(problem_), ceil_div(attention_budget, cost_of_row))) {
    sample_[row] = evaluate(row);
  }
}

void AttentionReference::compare(const AttentionResults& results) const {
  for (const auto& [row, want] : sample_) {
    compare_row(results, row, want);
  }
  // Unwritten elements are NaN. The whole outputs are scanned, because a sample could miss them.
  if (const std::int64_t index = results.out.find_not_finite(); index < results.out.size()) {
    const std::int64_t row = index / problem_.head_size;
    compare_row(results, row, evaluate(row));
  }
  for (std::int64_t row = 0; results.lse && row < results.lse->size(); ++row) {
    if (!std::isfinite((*results.lse)[row])) {
      compare_row(results, row, evaluate(row));
    }
  }
}

std::vector<double> AttentionReference::scores(std::int64_t row, AttentionCase::Keys keys) const {
  const std::vector<double> query = inputs_->q.values(row * problem_.head_size, problem_.head_size);
  const double scale = inputs_->scale_in_use();
  std::vector<double> scores(keys.count);
  for (std::int64_t key = 0; key < keys.count; ++key) {
    scores[key] = scale * inputs_->k.dot((keys.first + key) * problem_.head_size, query);
  }
  return scores;
}

AttentionReference::Row AttentionReference::evaluate(std::int64_t row) const {
  const AttentionCase::Keys keys = inputs_->keys_seen_by(row);
  const std::vector<double> scaled = scores(row, keys);
  const std::vector<double> weights = softmax_of(scaled);
  // The kernel rounds each weight, and then the sum. In f16 a small weight is subnormal too.
  const double error_of_a_term = 1.25 * rounding_error(problem_.dtype);
  Row want = {std::vector<double>(problem_.head_size),
              std::vector<double>(problem_.head_size, std::ldexp(weights.size(), -24)),
              problem_.has_lse ? log_sum_exp(scaled) : 0};
  for (std::int64_t key = 0; key < keys.count; ++key) {
    const std::vector<double> value =
        inputs_->v.values((keys.first + key) * problem_.head_size, problem_.head_size);
    for (std::size_t column = 0; column < value.size(); ++column) {
      const double term = weights[key] * value[column];
      want.values[column] += term;
      want.absolute_tolerances[column] += error_of_a_term * std::abs(term);
    }
  }
  return want;
}

void AttentionReference::compare_row(const AttentionResults& results, std::int64_t row,
                                     const Row& want) const {
  const double rounding = rounding_error(problem_.dtype);
  for (std::int64_t column = 0; column < problem_.head_size; ++column) {
    const double got = results.out[row * problem_.head_size + column];
    if (!Tolerance{rounding, want.absolute_tolerances[column]}.admits(got, want.values[column])) {
      report_mismatch("the float64 reference", row, column, got, want.values[column]);
    }
  }
  if (!results.lse) {
    return;
  }
  const double got = (*results.lse)[row];
  if (std::isinf(want.lse) ? got != want.lse : !lse_tolerance.admits(got, want.lse)) {
    report_mismatch("the float64 log-sum-exp", row, 0, got, want.lse);
  }
}

}  // namespace warpsmith::bench
