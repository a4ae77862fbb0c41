// Attention's mask at the bottom right, its packed sequences, and its log-sum-exp.
#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/format.h>

#include "bench/method/catalog.hpp"
#include "bench/workloads/attention_reference.hpp"
#include "kernels/inspect.hpp"
#include "warpsmith/kernels/library.hpp"

namespace warpsmith::test {
namespace {

using bench::AttentionCase;
using bench::AttentionResults;
using kernels::AttentionProblem;
using Offsets = std::vector<std::int32_t>;

enum class Mask : std::uint8_t { none, top_left, bottom_right };

constexpr std::array every_mask = {Mask::none, Mask::top_left, Mask::bottom_right};

AttentionProblem with_lse(AttentionProblem problem, Mask mask) {
  problem.causal = mask != Mask::none;
  problem.bottom_right = mask == Mask::bottom_right;
  problem.has_lse = true;
  return problem;
}

AttentionCase packed(AttentionProblem problem, Mask mask, const Offsets& queries,
                     const Offsets& keys) {
  problem.has_offsets = true;
  AttentionCase inputs(with_lse(problem, mask));
  inputs.query_offsets = queries;
  inputs.key_offsets = keys;
  return inputs;
}

void check_case(const Device& device, const AttentionCase& inputs) {
  const AttentionProblem& p = inputs.problem;
  INFO(fmt::format("{}: {} queries [{}], {} keys [{}], scale {}",
                   kernels::plan_attention({}, p).variant, p.queries,
                   fmt::join(inputs.query_offsets, " "), p.keys, fmt::join(inputs.key_offsets, " "),
                   inputs.scale_in_use()));
  CHECK_NOTHROW(inputs.verify(device.create_stream()));
}

// With more queries than keys, the first ones see none. That is a whole tile at 300 and 20.
TEST_ON_EVERY_HOPPER(bottom_right, "attention's diagonal can end at the bottom right") {
  std::vector<std::pair<std::int64_t, std::int64_t>> lengths = {
      {1, 1}, {1, 257}, {128, 256}, {130, 387}, {70, 129}, {129, 128}, {300, 20}, {260, 200}};
  for (std::int64_t length = 2; is_full_run() && length < 400; length += 23) {
    lengths.emplace_back(length, 401 - length);
  }
  for (const auto& [queries, keys] : lengths) {
    check_case(device,
               AttentionCase(with_lse({1, 1, 1, queries, keys, 64, f16}, Mask::bottom_right)));
  }
  check_case(device, AttentionCase({2, 4, 2, 9, 133, 128, bf16, true, true}));
}

// A mask must not be multiplied by such a scale, in the second chunk as in the first.
TEST_ON_EVERY_HOPPER(scales, "attention masks two chunks under a scale of 0 or less") {
  for (const float scale : {0.0F, -0.2F, 3.0F}) {
    check_case(device, AttentionCase(with_lse({1, 1, 1, 70, 270, 64}, Mask::bottom_right), scale));
  }
}

TEST_ON_EVERY_HOPPER(lse, "attention gives the log-sum-exp with every tile and mask") {
  for (const Mask mask : every_mask) {
    check_case(device, AttentionCase(with_lse({2, 2, 1, 20, 141, 128}, mask)));
  }
  check_case(device, AttentionCase(with_lse({1, 1, 1, 30, 200, 64}, Mask::none), 1e6F));

  const AttentionCase inputs(with_lse({1, 1, 1, 200, 201, 64, f16}, Mask::none));
  const bench::AttentionReference reference(inputs);
  const Choices choices = kernels::attention_choices(device.info(), inputs.problem);
  for (const kernels::Choice& choice : std::span(choices.list).first(choices.list.size() / 2)) {
    INFO(choice.config);
    Tuning tuning;
    tuning.set(device.info(), choices.key, choice.config);
    CHECK_NOTHROW(reference.compare(inputs.run(device.create_stream(), &tuning)));
  }
}

// The sequences have no queries, no keys, neither, one of each, and lengths around a tile's.
TEST_ON_EVERY_HOPPER(packed_lengths, "attention serves packed sequences of any lengths") {
  const Offsets queries = {0, 0, 5, 5, 6, 134, 263, 280};
  const Offsets keys = {0, 7, 7, 7, 8, 264, 300, 430};
  for (const Mask mask : every_mask) {
    check_case(device, packed({1, 1, 1, 280, 430, 64, f16}, mask, queries, keys));
  }
  check_case(device,
             packed({1, 4, 2, 50, 190, 128}, Mask::bottom_right, {0, 33, 50}, {0, 150, 190}));
}

TEST_ON_EVERY_HOPPER(padding, "attention gives 0 for the queries outside all sequences") {
  check_case(device, packed({1, 2, 1, 170, 60, 64}, Mask::none, {3, 10, 30}, {5, 25, 40}));
  check_case(device, packed({1, 1, 1, 9, 9, 64}, Mask::top_left, {0}, {0}));
}

TEST_ON_EVERY_HOPPER(no_keys, "attention gives 0 for an empty k where a query may see no key") {
  check_case(device, packed({1, 2, 1, 70, 0, 64}, Mask::none, {0, 10, 70}, {0, 0, 0}));
  check_case(device, AttentionCase({2, 3, 1, 30, 0, 128, f16, true, true}));
  check_case(device, packed({1, 2, 1, 0, 0, 64}, Mask::none, {0}, {0}));
  check_case(device, packed({1, 2, 1, 0, 5, 64}, Mask::none, {0, 0}, {0, 5}));
}

TEST_CASE("attention's kernel for an empty k assembles with no spill") {
  NEEDS_TOOL("ptxas");
  const Plan plan = kernels::plan_attention({}, with_lse({1, 1, 1, 8, 0, 128}, Mask::bottom_right));
  check_assembles_cleanly(plan.build().text, "sm_90a");
}

TEST_CASE("attention's packed tiles reuse every stage, in any order of warps") {
  for (std::uint64_t seed = 1; seed <= (is_full_run() ? 12U : 2U); ++seed) {
    INFO("seed " << seed);
    const Device device = strict_cpu({.multiprocessors = 1, .seed = seed});
    check_case(device, packed({1, 1, 1, 200, 600, 128}, Mask::bottom_right,
                              {0, 1, 20, 21, 160, 200}, {0, 3, 280, 290, 500, 600}));
  }
}

TEST_CASE("attention finds each of more sequences than a block has threads") {
  Offsets offsets(400);
  for (std::size_t i = 0; i < offsets.size(); ++i) {
    offsets[i] = static_cast<std::int32_t>(i / 57 * 3);
  }
  AttentionCase inputs = packed({1, 1, 1, 21, 21, 64}, Mask::top_left, offsets, offsets);
  check_case(strict_cpu(), inputs);
  inputs.key_offsets[390] = 0;
  CHECK(error_of([&] { inputs.run(strict_cpu().create_stream()); }).kind == "trap");
}

// Huge scores in the same warp send it down the softmax's slow path.
TEST_ON_EVERY_HOPPER(neighbours, "a sequence's attention has the same bits beside any neighbour") {
  const Stream stream = device.create_stream();
  const std::array<std::int64_t, 2> own_queries = {7, 28};
  const std::array<std::int64_t, 2> own_keys = {20, 330};
  for (const Mask mask : {Mask::none, Mask::bottom_right}) {
    AttentionCase inputs = packed({1, 1, 1, 60, 400, 128}, mask, {0, 7, 28, 60}, {0, 20, 330, 400});
    const AttentionResults clean = inputs.run(stream);
    for (const double factor : {1e4, std::numeric_limits<double>::infinity(), std::nan("")}) {
      const auto spoil = [&](bench::HostArray& rows, const std::array<std::int64_t, 2>& own) {
        for (std::int64_t i = 0; i < rows.size(); ++i) {
          rows.set(i, i / 128 < own[0] || i / 128 >= own[1] ? rows[i] * factor : rows[i]);
        }
      };
      spoil(inputs.q, own_queries);
      spoil(inputs.k, own_keys);
      spoil(inputs.v, own_keys);
      const AttentionResults spoiled = inputs.run(stream);
      CHECK(spoiled.out.values(7 * 128, 21 * 128) == clean.out.values(7 * 128, 21 * 128));
      CHECK(spoiled.lse->values(7, 21) == clean.lse->values(7, 21));
    }
  }
}

TEST_CASE("attention traps on offsets that descend or leave their tensor") {
  for (const Offsets& bad : {Offsets{0, 6, 4}, Offsets{-1, 4, 8}, Offsets{0, 4, 9}}) {
    for (const AttentionCase& inputs : {packed({1, 1, 1, 8, 8, 64}, Mask::none, bad, {0, 4, 8}),
                                        packed({1, 1, 1, 8, 8, 64}, Mask::none, {0, 4, 8}, bad)}) {
      CHECK(error_of([&] { inputs.run(strict_cpu().create_stream()); }).kind == "trap");
    }
  }
}

TEST_CASE("attention refuses options that do not fit together, and gives the reason") {
  const Stream stream = strict_cpu().create_stream();
  const auto refusal = [&](const AttentionCase& inputs) {
    return error_of([&] { inputs.run(stream); }).message;
  };
  CHECK(has(refusal(AttentionCase({1, 1, 1, 8, 8, 64, bf16, false, true})), "needs 'causal' too"));
  CHECK(has(refusal(packed({2, 1, 1, 8, 8, 64}, Mask::none, {0, 8}, {0, 8})), "lie in one batch"));
  CHECK(has(refusal(packed({1, 1, 1, 8, 8, 64}, Mask::none, {0, 8}, {0, 4, 8})), "'key_offsets'"));

  const std::vector<Tensor> seven(7, {.dtype = bf16, .shape = {1, 1, 8, 64}});
  const auto swapped = [&] {
    kernels::find_kernel("attention").launch(stream, {seven, {}, "lse+offsets"});
  };
  CHECK(error_of(swapped).message == "attention: the option 'offsets' must come before 'lse'");
}

TEST_CASE("attention's bench entries for serving verify, with no bank conflict") {
  for (const char* name : {"attention_extend", "attention_varlen"}) {
    const bench::Benchmark& kernel = bench::find_benchmark(name);
    CHECK(bank_conflicts_in([&](const Device& device) {
            kernel.workload(device.create_stream(), kernel.small)->verify();
          }) == 0);
  }
}

TEST_CASE("attention's options for serving are right on large problems on a GPU",
          "[gpu][hardware]") {
  NEEDS_HOPPER();
  const Offsets queries = {0, 900, 901, 901, 2500, 2628, 4000};
  const Offsets keys = {0, 1000, 3000, 3010, 4609, 4700, 7000};
  for (const Mask mask : every_mask) {
    check_case(Device::cuda(), packed({1, 28, 4, 4000, 7000, 128}, mask, queries, keys));
    check_case(Device::cuda(), packed({1, 28, 4, 4000, 7000, 64, f16}, mask, queries, keys));
    check_case(Device::cuda(), AttentionCase(with_lse({3, 16, 4, 1100, 1500, 128}, mask)));
  }
}

}  // namespace
}  // namespace warpsmith::test
