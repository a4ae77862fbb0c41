// What ptxas makes of the GEMMs, and how they use shared memory.
#include <algorithm>
#include <cstdio>

#include "bench/method/catalog.hpp"
#include "kernels/gemm_case.hpp"
#include "kernels/inspect.hpp"
#include "warpsmith/kernels/grouped_gemm.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::test {
namespace {

namespace epilogues = kernels::epilogues;
using kernels::GemmProblem;
using kernels::Major;

std::string gemm_text() {
  return kernels::plan_gemm({}, {4096, 4096, 4096}).build().text;
}

void check_plan(const Plan& plan, const std::string& target = "sm_90a") {
  INFO(plan.variant << " for " << target);
  check_assembles_cleanly(plan.build().text, target);
}

// A quick run takes only the likeliest.
void check_candidates(const GemmProblem& problem, const kernels::Epilogue& epilogue = {}) {
  for (const kernels::GemmConfig& config : kernels::gemm_candidates({}, problem, epilogue)) {
    check_plan(kernels::plan_gemm({}, problem, epilogue, config));
    if (!is_full_run()) {
      return;
    }
  }
}

TEST_CASE("every kind of wgmma GEMM assembles with no spill and no lost overlap") {
  NEEDS_TOOL("ptxas");
  check_candidates({16, 1024, 8192});
  check_candidates({4096, 4096, 4096, f16, f32, Major::mn, Major::mn, 4});
  check_candidates({4096, 4095, 4096});
  check_candidates({4096, 4096, 4096},
                   {epilogues::alpha_beta(bf16), epilogues::bias(bf16), epilogues::gelu()});
  check_candidates({4096, 4096, 4096}, {epilogues::bias(bf16), epilogues::swiglu()});
  check_candidates({4096, 4096, 4096, e4m3}, {epilogues::row_scales()});
  for (const bench::Benchmark& kernel : bench::catalog()) {
    for (const bench::Problem& problem : kernel.suite) {
      if (kernel.name.find("gemm") != std::string_view::npos) {
        check_plan(kernel.plan({}, problem));
      }
    }
  }
}

TEST_CASE("each way to divide a GEMM assembles with no spill and no lost overlap") {
  NEEDS_TOOL("ptxas");
  for (const char* name :
       {"128x208.multicast2", "256x192.multicast1x2", "128x256.split2.last_wave",
        "128x192.multicast2.ping_pong", "128x128.split4", "64x16.split2.swapped", "64x32"}) {
    check_plan(plan_named(name, {}, {64, 4096, 4096}));
  }
}

TEST_CASE("a tile with few registers to spare has room for an epilogue and for single stores") {
  NEEDS_TOOL("ptxas");
  check_plan(plan_named("128x192.multicast2.ping_pong", {}, {4096, 4096, 4096},
                        {epilogues::bias(bf16), epilogues::gelu()}));
  check_plan(plan_named("256x192", {}, {4096, 4095, 4096}));
}

TEST_CASE("two blocks of a swapped GEMM fit on a multiprocessor") {
  constexpr std::uint32_t reserved_bytes = 1024;
  for (const char* name : {"64x16.swapped", "64x32.split2.swapped", "64x64.swapped"}) {
    const Signature signature = plan_named(name, {}, {16, 8192, 8192}).build().signature;
    CHECK(2 * (signature.shared_bytes + reserved_bytes) <= 228 * 1024);
    CHECK(signature.shared_bytes > 96 * 1024);
  }
}

TEST_CASE("an epilogue loads a matrix 16 bytes at a time, and each column's value once") {
  const auto loads = [](const kernels::EpilogueStep& step, std::string_view instruction) {
    const std::string text = kernels::plan_gemm({}, {4096, 4096, 4096}, {step}).build().text;
    return std::ranges::count_if(split(text, '\n'), [&](std::string_view line) {
      return line.find(instruction) != std::string_view::npos;
    });
  };
  CHECK(loads(epilogues::alpha_beta(bf16), "ld.global.v4.b32") == 16);
  CHECK(loads(epilogues::bias(bf16), "ld.global") == 8);
}

TEST_CASE("the mma GEMM's main loop does not move its operands between registers") {
  NEEDS_TOOL("ptxas");
  NEEDS_TOOL("nvdisasm");
  for (const Major major : {Major::k, Major::mn}) {
    const Plan plan =
        kernels::plan_gemm({.target = "sm_80"}, {4096, 4096, 4096, bf16, bf16, major, major});
    const MainLoop loop = measure_main_loop(plan.build().text, "sm_80");
    std::printf("SASS instructions: %zu for %zu HMMA\n", loop.instructions, loop.multiplies);
    CHECK(loop.multiplies == 64);
    CHECK(loop.instructions * 10 <= loop.multiplies * 31);
  }
}

TEST_CASE("the mma GEMM assembles with no spill") {
  NEEDS_TOOL("ptxas");
  for (const char* target : {"sm_80", "sm_120"}) {
    check_plan(kernels::plan_gemm({.target = target}, {4096, 4096, 4096, bf16, bf16, Major::mn},
                                  {epilogues::bias(bf16)}),
               target);
  }
  check_plan(kernels::plan_gemm({}, {4095, 4095, 4095, f16}));
}

TEST_CASE("gemm's main loop is as tight as the study kernel's") {
  NEEDS_TOOL("ptxas");
  NEEDS_TOOL("nvdisasm");
  const MainLoop ours = measure_main_loop(gemm_text());
  const MainLoop study =
      measure_main_loop(read_file(source_path("tests/data/study/gemm_deferred_store/kernel.ptx")));
  std::printf(
      "SASS instructions in a plain turn: %zu, study %zu; in the whole loop: %zu, study %zu\n",
      ours.in_a_plain_turn, study.in_a_plain_turn, ours.instructions, study.instructions);
  CHECK(ours.in_a_plain_turn > 20);
  CHECK(ours.in_a_plain_turn <= 50);
  CHECK(ours.in_a_plain_turn <= study.in_a_plain_turn);
  CHECK(ours.instructions <= study.instructions);
}

TEST_CASE("no GEMM has a bank conflict") {
  CHECK(bank_conflicts_in([](const Device& device) {
          GemmCase{{128, 128, 256}}.check_candidates(device, 13);
          for (const Major major : {Major::k, Major::mn}) {
            GemmCase{.problem = {128, 128, 64, f16, f16, major, major}, .target = "sm_80"}.check(
                device);
            GemmCase{.problem = {127, 127, 63, f16, f16, major, major}, .multiple = 1}.check(
                device);
          }
        }) == 0);
}

}  // namespace
}  // namespace warpsmith::test
