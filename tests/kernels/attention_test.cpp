#include "warpsmith/kernels/attention.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include <fmt/core.h>

#include "bench/method/catalog.hpp"
#include "bench/workloads/attention_reference.hpp"
#include "kernels/inspect.hpp"

namespace warpsmith::test {
namespace {

using bench::AttentionCase;
using bench::HostArray;
using kernels::AttentionProblem;

constexpr bool causal = true;

void check_case(const Device& device, const AttentionCase& inputs) {
  const AttentionProblem& p = inputs.problem;
  INFO(fmt::format("{}: batch {}, heads {} and {}, {} queries, {} keys",
                   kernels::plan_attention({}, p).variant, p.batch, p.heads, p.kv_heads, p.queries,
                   p.keys));
  CHECK_NOTHROW(inputs.verify(device.create_stream()));
}

void check_problem(const Device& device, const AttentionProblem& problem) {
  check_case(device, AttentionCase(problem));
}

// A ragged problem of two chunks of keys for each variant.
std::vector<AttentionProblem> one_for_each_variant() {
  std::vector<AttentionProblem> problems;
  for (const Type dtype : {bf16, f16}) {
    problems.push_back({1, 1, 1, 150, 141, 128, dtype});
    problems.push_back({1, 1, 1, 150, 141, 128, dtype, causal});
    problems.push_back({1, 1, 1, 100, 141, 64, dtype});
    problems.push_back({1, 1, 1, 290, 141, 64, dtype});
    problems.push_back({1, 1, 1, 150, 141, 64, dtype, causal});
  }
  return problems;
}

TEST_ON_EVERY_HOPPER(variants, "every attention variant matches float64") {
  std::set<std::string> names;
  for (const AttentionProblem& problem : one_for_each_variant()) {
    CHECK(names.insert(kernels::plan_attention(device.info(), problem).variant).second);
    check_problem(device, problem);
  }
}

TEST_ON_EVERY_HOPPER(lengths, "attention serves any two lengths, with the diagonal at top left") {
  std::vector<std::pair<std::int64_t, std::int64_t>> lengths = {
      {1, 1}, {128, 128}, {1, 257}, {260, 1}, {129, 127}, {17, 256}, {260, 129}};
  for (std::int64_t length = 2; is_full_run() && length < 400; length += 23) {
    lengths.emplace_back(length, length);
    lengths.emplace_back(length, 401 - length);
  }
  for (const auto& [queries, keys] : lengths) {
    check_problem(device, {1, 1, 1, queries, keys, 64, f16});
    check_problem(device, {1, 1, 1, queries, keys, 64, f16, causal});
  }
}

TEST_ON_EVERY_HOPPER(groups, "attention shares keys and values within each group of heads") {
  check_problem(device, {2, 6, 2, 9, 20, 64});
  check_problem(device, {2, 3, 1, 9, 20, 128, f16, causal});
}

// The chunks come last first, so keys that grow towards the front raise the offsets each time.
TEST_ON_EVERY_HOPPER(rescaling, "attention rescales its sums when later scores are larger") {
  for (const float scale : {0.01F, 0.125F, 2.0F}) {
    AttentionCase inputs({1, 1, 1, 70, 500, 64, f16}, scale);
    for (std::int64_t i = 0; i < inputs.k.size(); ++i) {
      inputs.k.set(i, std::ldexp(inputs.k[i], static_cast<int>(2 - i / 64 / 128)));
    }
    check_case(device, inputs);
  }
}

// The zeros that TMA pads with would outweigh all of these scores.
TEST_ON_EVERY_HOPPER(negative, "attention masks padding among scores far below zero") {
  AttentionCase inputs({1, 1, 1, 20, 130, 64}, 1.0F);
  for (std::int64_t i = 0; i < inputs.q.size(); i += 64) {
    inputs.q.set(i, 20);
  }
  for (std::int64_t i = 0; i < inputs.k.size(); i += 64) {
    inputs.k.set(i, -20);
  }
  check_case(device, inputs);
}

TEST_CASE("attention reuses every stage from tile to tile, in any order of warps") {
  for (std::uint64_t seed = 0; seed < (is_full_run() ? 12U : 3U); ++seed) {
    INFO("seed " << seed);
    const Device device =
        strict_cpu({.multiprocessors = 1, .seed = seed, .tensor_core_rounding = seed == 2});
    check_problem(device, {1, 1, 1, 300, 300, 128, bf16, causal});
    check_problem(device, {1, 3, 1, 130, 130, 64});
    check_problem(device, {1, 3, 1, 10, 10, 64});
  }
}

// In sections of 4, 4 and 2 heads, of 2 and 1, and of one head each.
TEST_CASE("attention's schedule covers every causal tile") {
  check_problem(strict_cpu({.multiprocessors = 2}), {2, 5, 5, 129, 3, 64, f16, causal});
  check_problem(strict_cpu({.multiprocessors = 1}), {1, 3, 1, 129, 3, 64, f16, causal});
  check_problem(strict_cpu({.multiprocessors = 1}), {2, 1, 1, 520, 3, 64, f16, causal});
}

TEST_CASE("attention's bench entries verify their small problems") {
  for (const bench::Benchmark& kernel :
       {bench::find_benchmark("attention"), bench::find_benchmark("attention_causal")}) {
    CHECK_NOTHROW(kernel.workload(strict_cpu().create_stream(), kernel.small)->verify());
  }
}

TEST_CASE("attention matches float64 on large problems on a GPU", "[gpu][hardware]") {
  NEEDS_HOPPER();
  for (AttentionProblem problem : one_for_each_variant()) {
    problem.batch = 12;
    problem.heads = 28;
    problem.kv_heads = 4;
    problem.keys *= 11;
    check_problem(Device::cuda(), problem);
  }
  check_problem(Device::cuda(), {4, 16, 16, 4096, 4096, 128});
  check_problem(Device::cuda(), {3, 10, 2, 5000, 5000, 128, f16, causal});
}

// Where an element of a packed tensor lies in a strided one of the same shape.
std::int64_t strided_index(const Tensor& tensor, std::int64_t index) {
  std::int64_t offset = 0;
  for (std::size_t dimension = tensor.shape.size(); dimension-- > 0;) {
    offset += index % tensor.shape[dimension] * tensor.stride(dimension);
    index /= tensor.shape[dimension];
  }
  return offset;
}

TEST_ON_EVERY_HOPPER(strided, "attention follows strides and writes nothing between rows") {
  const AttentionCase packed({2, 2, 2, 5, 5, 64});
  const Stream stream = device.create_stream();
  const HostArray expected = packed.verify(stream);

  // q, k and v are slices of one [batch, length, 3, heads, head_size], and out has padded rows.
  const Extents shape = {2, 2, 5, 64};
  const Buffer fused = device.allocate(3 * expected.size() * size_of(bf16));
  HostArray values(bf16, 3 * expected.size());
  std::vector<Tensor> inputs;
  for (const HostArray* input : {&packed.q, &packed.k, &packed.v}) {
    const auto start = static_cast<std::int64_t>(128 * inputs.size());
    inputs.push_back(fused.tensor(bf16, shape, start * size_of(bf16)));
    inputs.back().strides = {5 * 384, 64, 384, 1};
    for (std::int64_t i = 0; i < input->size(); ++i) {
      values.set(start + strided_index(inputs.back(), i), (*input)[i]);
    }
  }
  fused.write(values.bytes());
  const bench::GuardedOutput output(device, bf16, 20, 72);
  const Tensor out = {output.tensor().data, device.info().id, bf16, shape, {720, 72, 144, 1}};
  kernels::attention(stream, inputs[0], inputs[1], inputs[2], out);
  stream.synchronize();

  const HostArray got = output.download();
  for (std::int64_t i = 0; i < expected.size(); ++i) {
    REQUIRE(got[strided_index(out, i)] == expected[i]);
  }
  CHECK(std::ranges::count_if(got.floats(), [](float x) { return std::isnan(x); }) == 20 * 8);
}

TEST_CASE("attention refuses what it cannot serve and gives the reason") {
  const auto refusal = [](const AttentionProblem& problem, const char* target = "sm_90a") {
    return error_of([&] { kernels::plan_attention({.target = target}, problem); }).message;
  };
  CHECK(refusal({1, 1, 1, 8, 8, 96}) == "attention: the head size must be 64 or 128, but is 96");
  CHECK(has(refusal({1, 6, 4, 8, 8, 64}), "kv_heads must divide the 6 heads, but is 4"));
  CHECK(has(refusal({1, 6, 0, 8, 8, 64}), "kv_heads must divide the 6 heads, but is 0"));
  CHECK(has(refusal({1, 1, 1, 8, 0, 64}), "a softmax over no keys is undefined"));
  CHECK(has(refusal({1, 1, 1, -1, 8, 64}), "the query count must be 0 to"));
  CHECK(has(refusal({1, 1, 1, 8, 8, 64, f32}), "must be bf16 or f16, but is f32"));
  CHECK(has(refusal({1, 1, 1, 8, 8, 64}, "sm_80"), "needs sm_90a"));
}

TEST_CASE("attention checks each launch") {
  const Device device = strict_cpu();
  const Stream stream = device.create_stream();
  const Buffer memory = device.allocate(8192);
  const auto tensor = [&](Extents shape, Extents strides = {}) {
    return Tensor{memory.data(), device.info().id, bf16, shape, strides};
  };
  const Tensor good = tensor({1, 2, 4, 64});
  const auto refusal = [&](const Tensor& q, const Tensor& v, const Tensor& out, float scale = 1) {
    return error_of([&] { kernels::attention(stream, q, good, v, out, {.scale = scale}); }).message;
  };
  CHECK(has(refusal(tensor({4, 64}), good, good), "'q' must be [batch, heads, length, head_size]"));
  CHECK(has(refusal(good, tensor({1, 2, 5, 64}), good), "dimension 2 of 'v' must be keys"));
  CHECK(has(refusal(good, tensor(good.shape, {0, 512, 68, 1}), good), "units of 16 bytes"));
  CHECK(has(refusal(good, tensor(good.shape, {0, 512, -64, 1}), good), "no negative stride"));
  CHECK(has(refusal(good, tensor(good.shape, {0, 512, 128, 2}), good), "'v' must be 1, but is 2"));
  for (const Extents& strides : {Extents{0, 128, 64, 1}, {0, 0, 64, 1}, {0, 256, 32, 1}}) {
    CHECK(has(refusal(good, good, tensor(good.shape, strides)), "rows of out must not overlap"));
  }
  for (const float scale : {std::numeric_limits<float>::infinity(), std::nanf("")}) {
    CHECK(has(refusal(good, good, good, scale), "the scale must be finite"));
  }

  const Kernel kernel = device.load(kernels::plan_attention(device.info(), {1, 2, 2, 4, 4, 64}));
  const Tensor empty = tensor({1, 2, 0, 64});
  const Buffer out = device.allocate(1024);
  const auto fault = [&](const Tensor& keys, double scale) {
    return error_of(
        [&] { kernel.launch(stream, {good, keys, keys, out.tensor(bf16, good.shape)}, {scale}); });
  };
  CHECK(fault(good, std::nan("")).kind == "trap");
  CHECK(has(fault(empty, 1).message, "a softmax over no keys is undefined"));
  CHECK_NOTHROW(kernels::attention(stream, empty, good, good, empty));
  CHECK_NOTHROW(kernels::attention(stream, empty, empty, empty, empty));
}

TEST_CASE("attention has no bank conflict") {
  CHECK(bank_conflicts_in([](const Device& device) {
          check_problem(device, {1, 1, 1, 20, 130, 128});
          check_problem(device, {1, 1, 1, 130, 130, 64});
        }) == 0);
}

}  // namespace
}  // namespace warpsmith::test
