// Every configuration of attention, which a tuning selects as it would for a user.
#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "bench/workloads/attention_reference.hpp"
#include "kernels/inspect.hpp"
#include "warpsmith/kernels/attention.hpp"

namespace warpsmith::test {
namespace {

using bench::HostArray;
using kernels::AttentionConfig;
using kernels::AttentionProblem;

HostArray run_config(const Device& device, const bench::AttentionCase& inputs,
                     const AttentionConfig& config) {
  const AttentionProblem& p = inputs.problem;
  kernels::Tuning tuning;
  tuning.set(device.info(), kernels::attention_choices(device.info(), p).key, to_string(config));
  return inputs.run(device.create_stream(), &tuning).out;
}

// The default is held to float64. Another tile rounds its weights from another running maximum.
void check_configs(const Device& device, const AttentionProblem& problem,
                   const std::vector<AttentionConfig>& configs) {
  const bench::AttentionCase inputs(problem);
  const HostArray expected = inputs.verify(device.create_stream());
  const double rounding = bench::rounding_error(problem.dtype);
  const bench::Tolerance tolerance = {2 * rounding, rounding};
  for (const AttentionConfig& config : configs) {
    INFO(kernels::plan_attention(device.info(), problem, config).variant
         << fmt::format(": {} queries, {} keys", problem.queries, problem.keys));
    const HostArray got = run_config(device, inputs, config);
    std::int64_t wrong = 0;
    for (std::int64_t i = 0; i < got.size(); ++i) {
      wrong += tolerance.admits(got[i], expected[i]) ? 0 : 1;
    }
    CHECK(wrong == 0);
  }
}

// A serial twin differs only in two instructions at the start, so a short run takes one.
void check_candidates(const Device& device, const AttentionProblem& problem) {
  std::vector<AttentionConfig> configs = kernels::attention_candidates(device.info(), problem);
  if (!is_full_run()) {
    configs.resize(configs.size() / 2 + 1);
  }
  configs.erase(configs.begin());
  check_configs(device, problem, configs);
}

TEST_ON_EVERY_HOPPER(candidates, "every attention candidate gives the default's result") {
  check_candidates(device, {1, 1, 1, 150, 201, 128, f16});
  check_candidates(device, {1, 1, 1, 200, 201, 64, f16});
  if (is_full_run()) {
    check_candidates(device, {2, 2, 1, 400, 530, 128});
    check_candidates(device, {2, 2, 1, 400, 770, 64});
    check_candidates(device, {1, 2, 1, 300, 300, 128, f16, true});
  }
}

// Each cluster takes several tiles, and each tile goes round the rings more than once.
TEST_CASE("attention's candidates are right on large problems on a GPU", "[gpu][hardware]") {
  NEEDS_HOPPER();
  check_candidates(Device::cuda(), {3, 16, 4, 1100, 1500, 128, f16});
  check_candidates(Device::cuda(), {3, 16, 4, 1100, 1500, 64});
}

// With 257 queries, the second block of every other tile has none. With few keys, its half of a
// chunk is all padding.
TEST_CASE("attention's wide tiles and clusters reuse every stage, in any order of warps") {
  for (std::uint64_t seed = 1; seed <= (is_full_run() ? 8U : 1U); ++seed) {
    INFO("seed " << seed);
    const Device device = strict_cpu({.multiprocessors = 2, .seed = seed});
    check_configs(device, {1, 1, 1, 257, 353, 128, f16}, {{128, 176}, {128, 176, 2}});
    check_configs(device, {1, 2, 1, 129, 3, 128}, {{128, 176}, {128, 176, 2}});
    check_configs(device, {1, 2, 1, 129, 384, 64, f16}, {{128, 192, 2}});
  }
}

TEST_CASE("attention's wide tile has no bank conflict") {
  CHECK(bank_conflicts_in([](const Device& device) {
          check_configs(device, {1, 1, 1, 20, 130, 128}, {{128, 176}});
        }) == 0);
}

TEST_CASE("attention's default has no wide tile and no cluster") {
  for (const std::int64_t head_size : {64, 128}) {
    const AttentionProblem problem = {4, 16, 16, 4096, 4096, head_size};
    const AttentionConfig first = kernels::attention_candidates({}, problem).front();
    CHECK(first == AttentionConfig{.tile_queries = head_size == 64 ? 192 : 128});
  }
}

TEST_CASE("attention refuses a configuration that does not serve, and names those that do") {
  const auto refusal = [](const AttentionProblem& problem, const AttentionConfig& config) {
    return error_of([&] { kernels::plan_attention({}, problem, config); }).message;
  };
  CHECK(refusal({1, 1, 1, 512, 512, 128, bf16, true}, {128, 176}) ==
        "attention: the configuration 128x176 does not serve this problem; these do: 128x128, "
        "128x128.serial");
  CHECK(has(refusal({1, 1, 1, 128, 512, 128}, {128, 128, 2}), "128x128.multicast2 does not"));
  CHECK(has(refusal({1, 1, 1, 512, 512, 128}, {192, 128}), "192x128 does not"));
}

// A short run takes the one that has every option.
std::vector<AttentionProblem> problems_for_serving() {
  std::vector<AttentionProblem> problems = {{1, 1, 1, 768, 768, 128, bf16, true, true, true, true}};
  for (unsigned bits = 0; is_full_run() && bits < 32; ++bits) {
    const auto bit = [=](unsigned index) {
      return (bits >> index & 1U) != 0;
    };
    problems.push_back(
        {1, 1, 1, 768, 768, bit(0) ? 64 : 128, bf16, bit(1), bit(1) && bit(2), bit(3), bit(4)});
  }
  return problems;
}

// An f16 variant differs from its bf16 twin in nothing but types. A short run takes the bf16
// defaults, and the two candidates that need the most registers.
std::vector<Plan> plans_to_assemble() {
  std::vector<Plan> plans;
  std::set<std::string> seen;
  const auto add = [&](const Plan& plan) {
    if (seen.insert(plan.variant).second) {
      plans.push_back(plan);
    }
  };
  for (const Type dtype : is_full_run() ? std::vector{bf16, f16} : std::vector{bf16}) {
    for (const AttentionProblem& problem : {AttentionProblem{1, 1, 1, 768, 768, 128, dtype},
                                            {1, 1, 1, 768, 768, 128, dtype, true},
                                            {1, 1, 1, 768, 768, 64, dtype},
                                            {1, 1, 1, 128, 768, 64, dtype},
                                            {1, 1, 1, 768, 768, 64, dtype, true}}) {
      std::vector<kernels::Choice> choices = kernels::attention_choices({}, problem).list;
      choices.resize(is_full_run() ? choices.size() : 1);
      std::ranges::for_each(choices, add, &kernels::Choice::plan);
    }
  }
  add(kernels::plan_attention({}, {1, 1, 1, 768, 768, 128}, AttentionConfig{128, 176, 2}));
  add(kernels::plan_attention({}, {1, 1, 1, 768, 768, 64}, AttentionConfig{192, 128, 2}));
  add(kernels::plan_attention({}, {1, 1, 1, 768, 768, 64, bf16, true, true}));
  for (const AttentionProblem& problem : problems_for_serving()) {
    add(kernels::plan_attention({}, problem));
  }
  return plans;
}

TEST_CASE("attention assembles with no spill and no lost wgmma overlap") {
  NEEDS_TOOL("ptxas");
  for (const Plan& plan : plans_to_assemble()) {
    INFO(plan.variant);
    check_assembles_cleanly(plan.build().text, "sm_90a");
  }
}

// ptxas is free to lift the wait for the values' product above the softmax, and says nothing of it.
void check_exponentials_overlap(const Plan& plan, const std::string& ptxas) {
  SKIP_UNLESS(has_tool(ptxas), ptxas + " is not on the PATH");
  INFO(plan.variant << " under " << ptxas);
  const auto is = [](const char* instruction) {
    return [instruction](const std::string& line) {
      return line.find(instruction) != std::string::npos;
    };
  };
  const std::vector<std::string> code =
      disassemble(assemble(plan.build().text, "sm_90a", {}, ptxas));
  const auto scores_done = std::ranges::find_if(code, is("WARPGROUP.DEPBAR.LE gsb0, 0x1"));
  const auto values_done = std::find_if(scores_done, code.end(), is("DEPBAR.LE gsb0, 0x0"));
  CHECK(std::count_if(scores_done, values_done, is("MUFU.EX2")) >= 64);
}

TEST_CASE("attention's exponentials run while a product is in flight") {
  NEEDS_TOOL("nvdisasm");
  for (const Plan& plan : plans_to_assemble()) {
    check_exponentials_overlap(plan, "ptxas");
    if (is_full_run() || plan.variant == "attention.bf16.128x128x128") {
      check_exponentials_overlap(plan, "ptxas-12.4");
      check_exponentials_overlap(plan, "ptxas-12.8");
    }
  }
}

}  // namespace
}  // namespace warpsmith::test
