#include "warpsmith/kernels/attention_decode.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include <fmt/format.h>

#include "bench/method/catalog.hpp"
#include "bench/workloads/decode_case.hpp"
#include "kernels/inspect.hpp"
#include "kernels/strided_array.hpp"
#include "warpsmith/kernels/library.hpp"

namespace warpsmith::test {
namespace {

using bench::AttentionResults;
using bench::DecodeCase;
using bench::HostArray;
using kernels::AttentionDecodeProblem;

constexpr double infinity = std::numeric_limits<double>::infinity();

AttentionDecodeProblem with_lse(AttentionDecodeProblem problem) {
  problem.has_lse = true;
  return problem;
}

// A page size of 0 gives a plain cache.
DecodeCase with_lengths(AttentionDecodeProblem problem, std::int64_t page_size,
                        const std::vector<std::int32_t>& lengths) {
  problem.page_size = page_size;
  problem.has_lengths = true;
  return DecodeCase(with_lse(problem), lengths);
}

bool is_split(const Device& device, const AttentionDecodeProblem& problem) {
  return kernels::plan_attention_decode(device.info(), problem).workspace_bytes > 0;
}

void check_case(const Device& device, const DecodeCase& inputs) {
  const AttentionDecodeProblem& p = inputs.problem;
  INFO(fmt::format("{}: heads {} and {}, {} queries, lengths {}, scale {}",
                   kernels::plan_attention_decode(device.info(), p).variant, p.heads, p.kv_heads,
                   p.queries, fmt::join(inputs.plain.lengths, " "), inputs.plain.scale_in_use()));
  CHECK_NOTHROW(inputs.verify(device.create_stream()));
}

bool have_same_bits(const AttentionResults& a, const AttentionResults& b) {
  return std::ranges::equal(a.out.bytes(), b.out.bytes()) &&
         std::ranges::equal(a.lse->bytes(), b.lse->bytes());
}

TEST_ON_EVERY_DEVICE(variants, "every variant of attention_decode matches float64") {
  for (const std::int64_t head_size : {64, 128}) {
    for (const std::int64_t queries : {1, 7, 13}) {
      const Type dtype = queries == 7 ? f16 : bf16;
      const AttentionDecodeProblem whole = {1, 3, 1, queries, 150, head_size, dtype};
      const AttentionDecodeProblem split = with_lse({1, 3, 1, queries, 700, head_size, dtype});
      CHECK(!is_split(device, whole));
      CHECK(is_split(device, split));
      check_case(device, DecodeCase(whole));
      check_case(device, DecodeCase(split));
    }
  }
}

TEST_ON_EVERY_DEVICE(groups, "attention_decode packs groups of any size") {
  for (const std::int64_t group : {1, 5, 16, 17, 71}) {
    check_case(device, DecodeCase(with_lse({2, 2 * group, 2, 1, 37, 64})));
  }
  check_case(device, DecodeCase(with_lse({1, 6, 2, 25, 300, 128, f16})));
}

TEST_ON_EVERY_DEVICE(lengths, "attention_decode reads nothing past a sequence's length") {
  for (const std::int64_t page_size : {0, 1, 16, 48, 64, 256}) {
    check_case(device, with_lengths({6, 2, 1, 3, 200, 128}, page_size, {0, 1, 2, 64, 65, 200}));
    check_case(device, with_lengths({3, 2, 1, 3, 700, 64, f16}, page_size, {0, 641, 17}));
  }
  for (std::int32_t length = 3; is_full_run() && length < 900; length += 31) {
    check_case(device, with_lengths({2, 4, 2, 2, 900, 128}, 16, {length, 900 - length}));
  }
  check_case(device, DecodeCase({2, 4, 2, 1, 96, 64, bf16, 32}));
}

TEST_ON_EVERY_DEVICE(empty,
                     "attention_decode gives 0 with no keys, and does nothing with no queries") {
  check_case(device, DecodeCase(with_lse({2, 2, 1, 1, 0, 64})));
  check_case(device, with_lengths({2, 2, 1, 1, 0, 64}, 16, {0, 0}));
  check_case(device, DecodeCase(with_lse({1, 2, 1, 5, 3, 64})));
  check_case(device, DecodeCase({0, 2, 1, 1, 900, 64}));
  check_case(device, DecodeCase({1, 2, 1, 0, 900, 64}));
}

TEST_CASE("attention_decode merges more splits than a block reads at a time") {
  const Device device = strict_cpu({.multiprocessors = 132});
  check_case(device, DecodeCase(with_lse({1, 2, 1, 1, 9000, 128})));
}

TEST_CASE("attention_decode runs on older and newer GPUs than Hopper") {
  for (const char* target : {"sm_80", "sm_86", "sm_120"}) {
    check_case(strict_cpu({.target = target}), with_lengths({2, 4, 1, 2, 400, 128}, 16, {400, 9}));
  }
}

TEST_CASE("attention_decode has the same bits in any order of warps") {
  const DecodeCase inputs = with_lengths({2, 4, 1, 2, 1100, 128}, 16, {1100, 300});
  const AttentionResults first = inputs.verify(strict_cpu().create_stream());
  for (std::uint64_t seed = 1; seed <= (is_full_run() ? 12U : 3U); ++seed) {
    CHECK(have_same_bits(inputs.verify(strict_cpu({.seed = seed}).create_stream()), first));
  }
}

TEST_ON_EVERY_DEVICE(capacity, "attention_decode's bits depend on neither capacity nor pages") {
  const Stream stream = device.create_stream();
  for (const std::int32_t length : {100, 700}) {
    const DecodeCase tight(with_lse({1, 4, 1, 2, length, 128}));
    const AttentionResults exact = tight.verify(stream);
    for (const std::int64_t page_size : {0, 16}) {
      DecodeCase roomy = with_lengths({1, 4, 1, 2, 3000, 128}, page_size, {length});
      std::ranges::copy(tight.plain.k.bytes(), roomy.plain.k.bytes().begin());
      std::ranges::copy(tight.plain.v.bytes(), roomy.plain.v.bytes().begin());
      CHECK(have_same_bits(roomy.verify(stream), exact));
    }
  }
}

// [batch, length, heads, head_size] in memory, with 8 other elements after each row.
StridedArray with_heads_inside(const Device& device, const HostArray& values,
                               const Extents& shape) {
  const std::int64_t row = shape[3] + 8;
  return {device, values, shape, {shape[2] * shape[1] * row, row, shape[1] * row, 1}};
}

TEST_ON_EVERY_DEVICE(strides, "attention_decode follows strides and writes nothing between rows") {
  const Stream stream = device.create_stream();
  for (const std::int64_t keys : {70, 300}) {
    const DecodeCase inputs({2, 4, 2, 3, keys, 128});
    const StridedArray q = with_heads_inside(device, inputs.plain.q, {2, 4, 3, 128});
    const StridedArray k = with_heads_inside(device, inputs.plain.k, {2, 2, keys, 128});
    const StridedArray v(device, inputs.plain.v, {2, 2, keys, 128}, {128 * 400, 128 * 800, 128, 1});
    const StridedArray out = with_heads_inside(device, inputs.plain.q, {2, 4, 3, 128});
    const Tensor workspace = device.allocate(1 << 16).tensor(u8, {1 << 16});
    kernels::find_kernel("attention_decode")
        .launch(stream, {q.tensor(), k.tensor(), v.tensor(), out.tensor(), workspace});
    CHECK(out.download().floats() == inputs.verify(stream).out.floats());
  }
}

TEST_ON_EVERY_DEVICE(scales, "attention_decode takes any finite scale") {
  for (const float scale : {0.0F, -0.3F, 1e-30F, 4.0F, 1e30F}) {
    check_case(device, DecodeCase(with_lse({1, 2, 1, 2, 300, 128}), {}, scale));
  }
}

// The score of key j is key(j).
DecodeCase with_scores(const std::function<double(std::int64_t)>& key) {
  DecodeCase inputs(with_lse({1, 1, 1, 1, 700, 128}), {}, 1.0F);
  for (std::int64_t i = 0; i < inputs.plain.k.size(); ++i) {
    inputs.plain.q.set(i % 128, i % 128 == 0 ? 1 : 0);
    inputs.plain.k.set(i, i % 128 == 0 ? key(i / 128) : 0);
  }
  return inputs;
}

TEST_ON_EVERY_DEVICE(extremes, "attention_decode merges huge and infinite scores") {
  check_case(device, with_scores([](std::int64_t key) { return key % 3 == 0 ? 1e30 : -1e30; }));
  check_case(device, with_scores([](std::int64_t /*key*/) { return -1e30; }));
  check_case(device, with_scores([](std::int64_t key) { return key < 600 ? -infinity : key % 5; }));

  const auto results_for = [&](double last, double others) {
    const DecodeCase inputs =
        with_scores([=](std::int64_t key) { return key == 699 ? last : others; });
    return inputs.run(device.create_stream(), inputs.upload(device));
  };
  const AttentionResults unseen = results_for(-infinity, -infinity);
  CHECK(unseen.out.floats() == std::vector<float>(128, 0));
  CHECK((*unseen.lse)[0] == -infinity);
  for (const double bad : {infinity, std::nan("")}) {
    CHECK(std::ranges::all_of(results_for(bad, 1).out.floats(),
                              [](float x) { return std::isnan(x); }));
  }
}

TEST_CASE("attention_decode traps on a length or a page outside the cache") {
  const DecodeCase inputs = with_lengths({1, 2, 1, 1, 32, 64}, 16, {20});
  const auto kind_of_fault = [&](std::size_t index, const std::vector<std::int32_t>& values) {
    const Device device = strict_cpu();
    std::vector<Tensor> tensors = inputs.upload(device);
    const Extents shape = tensors[index].shape;
    tensors[index] = bench::upload_tensor(device, values);
    tensors[index].shape = shape;
    return error_of([&] { inputs.run(device.create_stream(), tensors); }).kind;
  };
  CHECK(kind_of_fault(3, {33}) == "trap");
  CHECK(kind_of_fault(3, {-1}) == "trap");
  CHECK(kind_of_fault(4, {0, 2}) == "trap");
  CHECK(kind_of_fault(4, {-1, 1}) == "trap");
}

TEST_CASE("attention_decode refuses what it cannot serve and gives the reason") {
  const auto refusal = [](const AttentionDecodeProblem& problem, const char* target = "sm_90a") {
    return error_of([&] { kernels::plan_attention_decode({.target = target}, problem); }).message;
  };
  CHECK(refusal({1, 1, 1, 1, 8, 96}) ==
        "attention_decode: the head size must be 64 or 128, but is 96");
  CHECK(has(refusal({1, 6, 4, 1, 8, 64}), "kv_heads must divide the 6 heads, but is 4"));
  CHECK(has(refusal({1, 1, 1, 1, 8, 64, f32}), "must be bf16 or f16, but is f32"));
  CHECK(has(refusal({1 << 20, 1 << 20, 1, 1, 8, 64}), "batch * heads * queries must be 0 to"));
  CHECK(has(refusal({1, 1, 1, 1, 8, 64}, "sm_75"), "needs sm_80 or later"));
  CHECK(has(refusal({1, 1, 1, 1, 8, 64}, "gfx942"), "needs sm_80 or later"));
}

TEST_CASE("attention_decode checks each launch") {
  const Device device = strict_cpu();
  const Stream stream = device.create_stream();
  const DecodeCase inputs = with_lengths({1, 2, 1, 2, 640, 128}, 16, {20});
  const auto refusal = [&](std::size_t index, const std::function<void(Tensor&)>& change) {
    std::vector<Tensor> tensors = inputs.upload(device);
    change(tensors[index]);
    return error_of([&] { inputs.run(stream, tensors); }).message;
  };
  CHECK(has(refusal(0, [](Tensor& q) { q.shape = {2, 128}; }), "'q' must be [batch, heads,"));
  CHECK(has(refusal(0, [](Tensor& q) { q.strides = {0, 132, 0, 1}; }), "16 bytes of q"));
  CHECK(has(refusal(1, [](Tensor& k) { k.shape = {40, 1, 0, 128}; }), "must not be 0"));
  CHECK(has(refusal(2, [](Tensor& v) { v.shape = {39, 1, 16, 128}; }), "'v' must be pages"));
  CHECK(has(refusal(3, [](Tensor& lengths) { lengths.dtype = f32; }), "'lengths' must be s32"));

  const std::vector<Tensor> all =
      bench::AttentionOutputs(device, inputs.plain.problem).among(inputs.upload(device));
  const auto without_room = [&] {
    kernels::attention_decode(stream, all[0], all[1], all[2], all[3],
                              device.allocate(16).tensor(u8, {16}), {.page_table = all[5]});
  };
  CHECK(has(error_of(without_room).message, "'workspace' must be a u8 vector of at least"));
  const auto swapped = [&] {
    kernels::find_kernel("attention_decode").launch(stream, {all, {}, "page_table+lengths"});
  };
  CHECK(has(error_of(swapped).message, "the option 'lengths' must come before 'page_table'"));
}

TEST_CASE("attention_decode's workspace never shrinks as the cache grows") {
  for (const std::int64_t batch : {1, 3, 40, 300}) {
    std::size_t bytes = 0;
    for (std::int64_t keys = 1; keys < 1'000'000; keys += keys / 8 + 1) {
      const Plan plan = kernels::plan_attention_decode({}, {batch, 32, 8, 1, keys, 128});
      CHECK(std::exchange(bytes, plan.workspace_bytes) <= plan.workspace_bytes);
    }
  }
}

TEST_CASE("attention_decode has no bank conflict") {
  CHECK(bank_conflicts_in([](const Device& device) {
          for (const std::int64_t queries : {4, 8, 16}) {
            check_case(device, with_lengths({1, 4, 1, queries, 300, 128}, 16, {290}));
            check_case(device, DecodeCase({1, 4, 1, queries, 600, 64}));
          }
        }) == 0);
}

TEST_CASE("attention_decode's bench entries verify their small problems") {
  for (const char* name : {"attention_decode", "attention_paged"}) {
    const bench::Benchmark& kernel = bench::find_benchmark(name);
    CHECK_NOTHROW(kernel.workload(strict_cpu().create_stream(), kernel.small)->verify());
  }
}

void check_assembles(const AttentionDecodeProblem& problem, const std::string& target) {
  const Plan plan = kernels::plan_attention_decode({.target = target}, problem);
  INFO(plan.variant);
  const Program program = plan.build();
  if (program.launches.empty()) {
    check_assembles_cleanly(program.text, target);
  }
  for (const ProgramLaunch& launch : program.launches) {
    check_assembles_cleanly(launch.program.text, target);
  }
}

// A short run takes the usual variants, and the two that need the most registers.
TEST_CASE("attention_decode assembles with no spill") {
  NEEDS_TOOL("ptxas");
  check_assembles({1, 32, 8, 1, 8192, 128}, "sm_90a");
  check_assembles({1, 9, 3, 1, 100, 64}, "sm_90a");
  check_assembles({1, 64, 1, 1, 8192, 128, f16, 16, true, true}, "sm_90a");
  check_assembles({1, 64, 1, 1, 100, 64, bf16, 48, true, true}, "sm_80");
  if (!is_full_run()) {
    return;
  }
  for (const char* target : {"sm_80", "sm_90a", "sm_120"}) {
    for (const std::int64_t head_size : {64, 128}) {
      for (const std::int64_t heads : {16, 32, 64}) {
        check_assembles({1, heads, 1, 1, 100, head_size, f16}, target);
        check_assembles({1, heads, 1, 1, 8192, head_size, bf16, 0, true}, target);
        check_assembles({1, heads, 1, 1, 8192, head_size, bf16, 16, true, true}, target);
      }
    }
  }
}

TEST_CASE("attention_decode matches float64 on large problems on a GPU", "[gpu][hardware]") {
  NEEDS_GPU();
  check_case(Device::cuda(), DecodeCase(with_lse({1, 32, 8, 1, 8192, 128})));
  check_case(Device::cuda(), DecodeCase({70, 28, 4, 5, 3000, 64, f16}));
  check_case(Device::cuda(), with_lengths({5, 64, 8, 4, 20000, 128}, 16, {20000, 0, 3, 7777, 300}));
}

}  // namespace
}  // namespace warpsmith::test
