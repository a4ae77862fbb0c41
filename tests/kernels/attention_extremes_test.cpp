// Attention with scores and scales at the ends of f32's range.
#include <algorithm>
#include <cmath>
#include <limits>

#include "bench/workloads/attention_reference.hpp"
#include "harness/harness.hpp"

namespace warpsmith::test {
namespace {

using bench::AttentionCase;
using bench::HostArray;
using kernels::AttentionProblem;
using Pattern = std::function<double(std::int64_t index)>;

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr bool causal = true;

// The score of query i and key j is query(i) * key(j), which f32 holds exactly.
AttentionCase with_scores(const AttentionProblem& problem, const Pattern& query, const Pattern& key,
                          std::optional<float> scale = {}) {
  AttentionCase inputs(problem, scale);
  const auto fill = [&](HostArray& rows, const Pattern& first_column) {
    for (std::int64_t i = 0; i < rows.size(); ++i) {
      rows.set(i, i % problem.head_size == 0 ? first_column(i / problem.head_size) : 0);
    }
  };
  fill(inputs.q, query);
  fill(inputs.k, key);
  return inputs;
}

Pattern all(double value) {
  return [=](std::int64_t) {
    return value;
  };
}

// Finite keys of both signs, but for those from `first` up to `end`.
Pattern masked(std::int64_t first, std::int64_t end) {
  return [=](std::int64_t key) {
    return key >= first && key < end ? -infinity : static_cast<double>(key % 7 - 3);
  };
}

HostArray run(const Device& device, const AttentionCase& inputs,
              const std::optional<kernels::AttentionConfig>& config = {}) {
  const Stream stream = device.create_stream();
  const bench::AttentionOutputs outputs(device, inputs.problem);
  const std::vector<Tensor> tensors = outputs.among(inputs.upload(device));
  const Kernel kernel = device.load(kernels::plan_attention(device.info(), inputs.problem, config));
  kernel.launch(stream, tensors, std::vector<Number>{inputs.scale_in_use()});
  return outputs.download(stream).out;
}

TEST_ON_EVERY_HOPPER(one_key, "attention to one key gives its value for a score of any size") {
  for (const Type dtype : {f16, bf16}) {
    const double growth = dtype == f16 ? 1.19 : 2.03;
    const auto query = [=](std::int64_t i) {
      return (i % 2 == 0 ? 1 : -1) * std::pow(growth, i / 2);
    };
    const AttentionCase inputs = with_scores({1, 1, 1, 126, 1, 64, dtype}, query, all(query(124)));
    const HostArray out = run(device, inputs);
    for (std::int64_t i = 0; i < out.size(); ++i) {
      REQUIRE(out[i] == inputs.v[i % 64]);
    }
  }
}

// The rows of a warp differ in size. Chunks come last first, and some rows' peaks become huge on
// the way, while others stop being so.
TEST_ON_EVERY_HOPPER(huge, "attention follows peaks that rise through every size") {
  const auto query = [](std::int64_t i) {
    return std::ldexp(i % 2 == 0 ? 1.25 : -1.25, static_cast<int>(i / 2 * 4 - 8));
  };
  const auto key = [](std::int64_t j) {
    constexpr std::array of_chunk = {3000.0, -1.0, 0.0, -90000.0};
    return of_chunk.at(j / 128) * (1 + static_cast<double>(j % 5) / 128);
  };
  CHECK_NOTHROW(with_scores({1, 1, 1, 56, 390, 64}, query, key).verify(device.create_stream()));
  CHECK_NOTHROW(with_scores({1, 1, 1, 140, 140, 64, f16, causal}, all(-60000), [](std::int64_t j) {
                  return 30000 + static_cast<double>(j % 9 * 16);
                }).verify(device.create_stream()));
}

// Scores near 2^24 that differ by 1 still have weights that differ by a factor of e.
TEST_ON_EVERY_HOPPER(close, "attention tells huge scores apart") {
  AttentionCase inputs = with_scores({1, 1, 1, 3, 300, 64, f16}, all(2048), all(2048), 1.0F);
  for (std::int64_t query = 0; query < 3; ++query) {
    inputs.q.set(query * 64 + 1, static_cast<double>(query - 1));
  }
  for (std::int64_t key = 0; key < 300; ++key) {
    const std::int64_t chunk = key / 128;
    inputs.k.set(key * 64 + 1, static_cast<double>(key % 3 + chunk));
  }
  CHECK_NOTHROW(inputs.verify(device.create_stream()));
}

TEST_ON_EVERY_HOPPER(scales, "attention takes any finite scale") {
  const Stream stream = device.create_stream();
  for (const float scale : {0.0F, -0.125F, 1e-44F, -1e-30F, 1e30F, -3e38F}) {
    INFO(scale);
    const int size = scale == 0 ? 0 : std::max(-std::ilogb(scale), -124) / 2;
    const Pattern query = all(std::ldexp(1, std::min(size, 62)));
    const auto key = [&](std::int64_t j) {
      return query(0) * static_cast<double>(j % 7 - 3);
    };
    CHECK_NOTHROW(with_scores({1, 1, 1, 2, 130, 64}, query, key, scale).verify(stream));
  }
  CHECK_NOTHROW(AttentionCase({1, 1, 1, 140, 140, 64, f16, causal}, -0.5F).verify(stream));
  CHECK_NOTHROW(with_scores({1, 1, 1, 2, 130, 64}, all(1e18), masked(0, 0), 1e30F).verify(stream));
}

TEST_ON_EVERY_HOPPER(anywhere, "attention gives a score of -inf no weight, wherever it is") {
  const Stream stream = device.create_stream();
  for (const Pattern& key : {masked(256, 257), masked(1, 257), masked(128, 256), masked(0, 256)}) {
    CHECK_NOTHROW(with_scores({1, 1, 1, 2, 257, 64, f16}, all(2), key).verify(stream));
  }
  CHECK_NOTHROW(with_scores({1, 1, 1, 2, 257, 64}, all(2), masked(9, 257), 1e-40F).verify(stream));
  CHECK_NOTHROW(
      with_scores({1, 1, 1, 140, 140, 64, bf16, causal}, all(2), masked(1, 135)).verify(stream));
}

TEST_ON_EVERY_HOPPER(tiles, "each of attention's tiles takes -inf beside huge scores") {
  const auto query = [](std::int64_t i) {
    return i % 2 == 0 ? 1 : 1e9;
  };
  for (const std::int64_t head_size : {64, 128}) {
    const AttentionCase inputs =
        with_scores({1, 1, 1, is_full_run() ? 200 : 4, 200, head_size}, query, masked(100, 200));
    const bench::AttentionReference reference(inputs);
    for (const auto& config : kernels::attention_candidates(device.info(), inputs.problem)) {
      INFO(to_string(config));
      if (config.dependent_launch) {
        CHECK_NOTHROW(reference.compare({run(device, inputs, config)}));
      }
    }
  }
}

TEST_ON_EVERY_HOPPER(special, "attention gives 0 for only -inf, and NaN for a NaN that it sees") {
  for (const double special : {std::nan(""), infinity}) {
    const auto key = [=](std::int64_t j) {
      return std::array{-infinity, 1.0, special}.at(j);
    };
    const AttentionCase inputs = with_scores({1, 1, 1, 3, 3, 64, f16, causal}, all(1), key);
    const HostArray out = run(device, inputs);
    CHECK(out.values(0, 64) == std::vector(64, 0.0));
    CHECK(out.values(64, 64) == inputs.v.values(64, 64));
    CHECK(std::ranges::all_of(out.values(128, 64), [](double x) { return std::isnan(x); }));
  }
}

}  // namespace
}  // namespace warpsmith::test
