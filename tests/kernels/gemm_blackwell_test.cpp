// The tcgen05 kernel, mostly on so few multiprocessors that its blocks loop.
#include <cmath>

#include "bench/method/catalog.hpp"
#include "harness/blackwell.hpp"
#include "kernels/gemm_case.hpp"
#include "kernels/inspect.hpp"
#include "warpsmith/kernels/gemm_fp8_blockwise.hpp"
#include "warpsmith/kernels/gemm_tuning.hpp"

namespace warpsmith::test {
namespace {

namespace epilogues = kernels::epilogues;
using kernels::GemmProblem;
using kernels::Major;
using Lookup = const GemmCase::Lookup&;
using Input = const GemmCase::Input&;

DeviceInfo b200() {
  return {.target = "sm_100a"};
}

Device small_device(int multiprocessors, std::uint64_t seed = 0) {
  return blackwell_cpu({.multiprocessors = multiprocessors, .seed = seed});
}

std::string default_for(const GemmProblem& problem) {
  return to_string(kernels::gemm_candidates(b200(), problem).at(0));
}

GemmCase linear(const GemmProblem& problem) {
  return {.problem = problem,
          .epilogue = {epilogues::alpha_beta(bf16), epilogues::bias(f32)},
          .reference = [](Lookup sum, Input input, std::int64_t at) {
            return sum(at) * input(0, at) + input(1, at) * input(2, at) + input(3, at);
          }};
}

GemmCase gated(const GemmProblem& problem) {
  return {.problem = problem,
          .epilogue = {epilogues::bias(bf16), epilogues::swiglu()},
          .reference = [half = problem.n / 2](Lookup sum, Input input, std::int64_t at) {
            const double gate = sum(at) + input(0, at);
            return gate / (1 + std::exp(-gate)) * (sum(half + at) + input(0, half + at));
          }};
}

TEST_CASE("Blackwell's default is a pair for a large problem, and one block for a small one") {
  CHECK(default_for({4096, 4096, 4096}) == "128x256.pair");
  CHECK(default_for({8192, 8192, 8192, e4m3}) == "128x256.pair");
  CHECK(default_for({16, 4096, 4096}).ends_with(".swapped"));
  CHECK(has(default_for({128, 128, 65536}), ".split8"));
  CHECK(default_for({256, 256, 256}).starts_with("64x"));
  for (const char* target : {"sm_100a", "sm_100f", "sm_103a"}) {
    const Plan plan = kernels::plan_gemm({.target = target}, {4096, 4096, 4096});
    CHECK(plan.note.empty());
    CHECK(has(plan.build().text, "tcgen05.mma.cta_group::2.kind::f16"));
  }
}

TEST_CASE("Blackwell says why it does not use tcgen05") {
  CHECK(has(kernels::plan_gemm(b200(), {64, 64, 63}).note, "not tcgen05, because TMA needs"));
  CHECK(has(kernels::plan_gemm({.target = "sm_100"}, {64, 64, 64}).note, "has no tcgen05"));
  const auto refusal = [](const std::function<void()>& plan) {
    return error_of(plan).message;
  };
  CHECK(has(refusal([] { kernels::plan_gemm(b200(), {8, 8, 8, e4m3}); }),
            "8-bit floats have only the tcgen05 kernel, and TMA needs"));
  CHECK(has(refusal([] { kernels::plan_gemm_fp8_blockwise(b200(), {8, 8, 128, e4m3}); }),
            "block scales have only the wgmma kernel, and wgmma needs sm_90a"));
  CHECK(has(refusal([] { kernels::plan_gemm({}, {8, 8, 8}, {}, {{.is_paired = true}}); }),
            "128x256.pair does not serve"));
}

TEST_CASE("a tuning holds a configuration of Blackwell") {
  kernels::GemmTuning tuning;
  const kernels::GemmConfig config = {.tile_n = 128, .multicast = 2, .is_paired = true};
  CHECK(to_string(config) == "128x128.pair.multicast2");
  tuning.set(b200(), {512, 512, 512}, {}, config);
  CHECK((tuning.find(b200(), {512, 512, 512}) == config));
}

// The ring has 6 stages, and the pair takes each of its two accumulators more than once.
TEST_CASE("a pair of blocks matches float64 on ragged tiles") {
  for (const std::int64_t k : {8, 136, 456}) {
    GemmCase{{300, 520, k}}.check_configs(small_device(2, k), {"128x256.pair"});
  }
  // The odd block's rows of A, and its half of B, lie wholly outside the matrices.
  GemmCase{{1, 8, 8, f16}}.check_configs(small_device(2), {"128x256.pair"});
}

TEST_ON_EVERY_BLACKWELL(candidates, "every tcgen05 configuration serves every layout and type") {
  GemmCase{{70, 200, 500}}.check_candidates(device, 5);
  for (const auto& [a, b] :
       {std::pair{Major::k, Major::mn}, {Major::mn, Major::k}, {Major::mn, Major::mn}}) {
    GemmCase{{70, 200, 200, f16, f16, a, b}}.check_candidates(device, 11);
    GemmCase{{70, 200, 200, a == b ? e4m3 : e5m2, bf16, a, b}}.check_candidates(device, 5);
  }
}

TEST_CASE("pairs share their operands in a cluster of four") {
  const std::vector<std::string> names = {"128x128.pair.multicast2", "128x128.pair.multicast1x2"};
  GemmCase{{520, 264, 584}}.check_configs(small_device(4), names);
  gated({130, 272, 72, f16, f16, Major::mn, Major::mn}).check_configs(small_device(4, 1), names);
}

TEST_CASE("the tcgen05 kernel runs an epilogue on tiles of any width") {
  linear({140, 456, 72})
      .check_configs(small_device(2), {"128x224.pair", "128x32.pair", "128x192", "64x96", "64x16"});
  linear({.m = 130, .n = 133, .k = 72, .out_dtype = f32, .batches = 2})
      .check_configs(small_device(2), {"128x160.pair", "128x64.k128"});
  linear({37, 264, 72}).check_configs(small_device(1), {"128x16.swapped", "64x64.swapped"});
}

TEST_CASE("each block of a pair holds one half of a gate's B") {
  gated({140, 560, 72}).check_configs(small_device(2), {"128x256.pair", "128x96.pair", "128x192"});
  gated({70, 74, 72}).check_configs(small_device(2), {"128x32.pair", "64x16"});
  gated({70, 288, 144, e4m3, bf16, Major::k, Major::mn})
      .check_configs(small_device(2), {"128x256.pair", "64x256"});
}

TEST_CASE("a cluster splits K with its sums in tensor memory") {
  linear({70, 136, 584})
      .check_configs(small_device(8), {"64x128.split2", "64x64.split8", "64x16.split4.swapped"});
  gated({70, 272, 200}).check_configs(small_device(4, 1), {"64x128.split4"});
}

// After 256 * 256, Hopper's 14 bits would have no place for a product of 1.
TEST_CASE("Blackwell needs no promotion to sum 8-bit floats") {
  const Device device = blackwell_cpu({.tensor_core_rounding = true});
  std::vector<double> row(1024, 1);
  row[0] = 256;
  const Tensor a = device.upload_as(e4m3, row).tensor(e4m3, {1, 1024});
  const Buffer c = device.allocate(sizeof(float));
  device.load(plan_named("64x16", device.info(), {1, 1, 1024, e4m3, f32}))
      .launch(device.create_stream(), {a, a, c.tensor(f32, {1, 1})});
  CHECK(c.download<float>().at(0) == 65536 + 1023);
}

void check_plan(const Plan& plan, const std::string& target = "sm_100a") {
  INFO(plan.variant);
  check_assembles_cleanly(plan.build().text, target);
}

TEST_CASE("every kind of tcgen05 GEMM assembles with no spill") {
  NEEDS_TOOL("ptxas");
  const kernels::Epilogue heavy = {epilogues::alpha_beta(f32), epilogues::bias(bf16),
                                   epilogues::gelu()};
  check_plan(kernels::plan_gemm(b200(), {4096, 4096, 4096}, heavy));
  check_plan(plan_named("128x64.swapped", b200(), {64, 4096, 4096}, heavy));
  check_plan(plan_named("64x128.split4", b200(), {64, 4096, 4096}));
  for (const bench::Benchmark& kernel : bench::catalog()) {
    if (kernel.name.find("gemm") != std::string::npos && !kernel.name.ends_with("blockwise") &&
        kernel.name != "tiled_gemm") {
      check_plan(kernel.plan(b200(), kernel.suite.at(0)));
    }
  }
  if (is_full_run()) {
    for (const kernels::Epilogue& epilogue : {kernels::Epilogue(), heavy}) {
      for (const auto& choice : kernels::gemm_choices(b200(), {64, 4096, 4096}, epilogue).list) {
        check_plan(choice.plan);
      }
    }
  }
}

// Its four products keep the tensor cores busy for 512 clocks.
TEST_CASE("the thread that issues tcgen05.mma has a short main loop") {
  NEEDS_TOOL("ptxas");
  NEEDS_TOOL("nvdisasm");
  const Plan plan = kernels::plan_gemm(b200(), {4096, 4096, 4096});
  const MainLoop loop = measure_main_loop(plan.build().text, "sm_100a");
  CHECK(loop.multiplies == 4);
  CHECK(loop.instructions <= 50);
}

}  // namespace
}  // namespace warpsmith::test
