#include "warpsmith/kernels/gemm_fp8_blockwise.hpp"

#include <cmath>
#include <cstdio>

#include "bench/method/catalog.hpp"
#include "kernels/gemm_case.hpp"
#include "kernels/inspect.hpp"
#include "warpsmith/kernels/gemm_tuning.hpp"

namespace warpsmith::test {
namespace {

using kernels::GemmProblem;

GemmProblem blockwise(std::int64_t m, std::int64_t n, std::int64_t k, Type dtype = e4m3) {
  return {.m = m, .n = n, .k = k, .dtype = dtype, .out_dtype = bf16, .has_block_scales = true};
}

GemmCase gated_blockwise(std::int64_t m, std::int64_t half, std::int64_t k) {
  return {.problem = blockwise(m, 2 * half, k),
          .epilogue = {kernels::epilogues::bias(bf16), kernels::epilogues::swiglu()},
          .reference = [half](const auto& sum, const auto& input, std::int64_t column) {
            const double gate = sum(column) + input(0, column);
            return gate / (1 + std::exp(-gate)) * (sum(half + column) + input(0, half + column));
          }};
}

TEST_ON_EVERY_HOPPER(blockwise_candidates, "every configuration applies block scales") {
  GemmCase{blockwise(70, 400, 1100)}.check_candidates(device, 13);
  GemmCase{blockwise(140, 400, 576, e5m2)}.check_configs(
      device, {"128x192.multicast2x2", "128x128", "128x160", "64x24", "128x128.split4"});
  GemmCase{blockwise(19, 300, 2200)}.check_configs(
      device, {"64x16.swapped", "64x32.split2.swapped", "64x64.split8.swapped"});
}

// With 1, 8, 9 and 17 slices, a tile ends at the start, the end or the middle of a chunk of scales.
TEST_CASE("block scales keep step with their slices from tile to tile") {
  const Device one_cluster = strict_cpu({.multiprocessors = 2});
  for (const std::int64_t k : {16, 1024, 1040, 2100}) {
    GemmCase{blockwise(130, 400, k)}.check_configs(one_cluster, {"128x128.multicast2"});
  }
  GemmCase{blockwise(130, 600, 1040)}.check_configs(one_cluster, {"128x192"});
}

TEST_ON_EVERY_HOPPER(blockwise_sizes, "block scales serve sizes at the edges of a block") {
  for (const std::int64_t size : {1, 128, 129}) {
    GemmCase{blockwise(size, size, size)}.check(device);
  }
  GemmCase{blockwise(0, 8, 16)}.check(device);
  GemmCase{blockwise(8, 0, 16)}.check(device);
}

TEST_ON_EVERY_HOPPER(blockwise_layouts, "block scales may be column-major, and come in batches") {
  GemmCase test = {.problem = blockwise(70, 136, 300), .scales_major = kernels::Major::mn};
  test.check_configs(device, {"128x128", "64x32.swapped"});
  test.problem.batches = 3;
  test.check_configs(device, {"128x128", "64x32.swapped"});
}

TEST_ON_EVERY_HOPPER(blockwise_gate, "a gate's second half may start anywhere in a block") {
  for (const std::int64_t half : {192, 136, 99}) {
    gated_blockwise(70, half, 300).check_candidates(device, 17);
  }
}

TEST_CASE("the block-scaled benchmark matches float64 on random normal inputs") {
  const bench::Benchmark& kernel = bench::find_benchmark("gemm_fp8_blockwise");
  const Device device = strict_cpu({.tensor_core_rounding = true});
  CHECK_NOTHROW(kernel.workload(device.create_stream(), kernel.small)->verify());
}

TEST_CASE("gemm_fp8_blockwise names what it cannot take") {
  const Device device = strict_cpu();
  const auto tensor = [&](Type dtype, const Extents& shape) {
    return device.allocate(1 << 17).tensor(dtype, shape);
  };
  const auto refusal = [&](Type dtype, const Tensor& a_scales, const Tensor& b_scales,
                           const kernels::GemmOptions& options = {}) {
    return error_of([&] {
             kernels::gemm_fp8_blockwise(device.create_stream(), tensor(dtype, {4, 144}),
                                         tensor(dtype, {136, 144}), tensor(bf16, {4, 136}),
                                         a_scales, b_scales, options);
           })
        .message;
  };
  const Tensor of_a = tensor(f32, {4, 2});
  const Tensor of_b = tensor(f32, {2, 2});
  CHECK(has(refusal(bf16, of_a, of_b), "gemm_fp8_blockwise: the type must be e4m3 or e5m2"));
  CHECK(has(refusal(e4m3, tensor(f32, {4, 1}), of_b), "dimension 1 of 'a_scales' must be"));
  CHECK(has(refusal(e4m3, of_a, tensor(f32, {136, 2})), "dimension 0 of 'b_scales' must be"));
  CHECK(has(refusal(e4m3, tensor(f16, {4, 2}), of_b), "'a_scales' must be f32"));
  CHECK(has(refusal(e4m3, of_a, of_b, {.fast_accumulation = true}), "no fast accumulation"));
}

TEST_CASE("a block-scaled GEMM is tuned apart from the plain one") {
  GemmProblem problem = blockwise(512, 512, 512);
  kernels::GemmTuning tuning;
  tuning.set({}, problem, {}, {128, 64});
  CHECK(tuning.find({}, problem) == kernels::GemmConfig{128, 64});
  problem.has_block_scales = false;
  CHECK(!tuning.find({}, problem));
}

void check_blockwise_plan(const Plan& plan) {
  INFO(plan.variant);
  check_assembles_cleanly(plan.build().text, "sm_90a");
}

TEST_CASE("the block-scaled GEMM assembles with no spill and no lost overlap") {
  NEEDS_TOOL("ptxas");
  namespace epilogues = kernels::epilogues;
  const GemmProblem large = blockwise(4096, 4096, 4096);
  check_blockwise_plan(plan_named("128x192.multicast2", {}, large, {epilogues::bias(bf16)}));
  check_blockwise_plan(plan_named("64x64.split2.swapped", {}, blockwise(64, 4096, 4096)));
  check_blockwise_plan(kernels::plan_gemm_fp8_blockwise({}, large, {epilogues::swiglu()}));
  if (!is_full_run()) {
    return;
  }
  for (const kernels::Epilogue& epilogue :
       {kernels::Epilogue{}, {epilogues::alpha_beta(bf16), epilogues::bias(bf16)}}) {
    for (const auto& choice : kernels::gemm_choices({}, blockwise(64, 4096, 4096), epilogue).list) {
      check_blockwise_plan(choice.plan);
    }
  }
}

TEST_CASE("block scales add few instructions to the promoted GEMM's main loop") {
  NEEDS_TOOL("ptxas");
  NEEDS_TOOL("nvdisasm");
  GemmProblem problem = blockwise(4096, 4096, 4096);
  const MainLoop scaled = measure_main_loop(plan_named("128x192", {}, problem).build().text);
  problem.has_block_scales = false;
  const MainLoop plain = measure_main_loop(plan_named("128x192", {}, problem).build().text);
  std::printf("SASS instructions in the loop: %zu, and %zu without scales\n", scaled.instructions,
              plain.instructions);
  CHECK(scaled.multiplies == 4);
  CHECK(scaled.instructions <= plain.instructions + 48);
}

TEST_CASE("block scales cause no bank conflict") {
  CHECK(bank_conflicts_in([](const Device& device) {
          GemmCase{blockwise(64, 192, 1024)}.check_configs(
              device, {"128x192", "128x128", "128x160", "64x16.swapped", "64x64.swapped"});
          gated_blockwise(64, 99, 256).check(device);
        }) == 0);
}

}  // namespace
}  // namespace warpsmith::test
