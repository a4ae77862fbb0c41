// What ptxas makes of the library's kernels.
#include <cstdio>
#include <set>

#include "kernels/inspect.hpp"
#include "support/text.hpp"
#include "warpsmith/kernels/gemm.hpp"
#include "warpsmith/kernels/rms_norm.hpp"

namespace warpsmith::test {
namespace {

std::string gemm_text() {
  return kernels::plan_gemm({}, {4096, 4096, 4096}).build().text;
}

TEST_CASE("gemm assembles with no spill and no lost wgmma overlap") {
  NEEDS_TOOL("ptxas");
  check_assembles_cleanly(gemm_text(), "sm_90a");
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
  CHECK(ours.in_a_plain_turn <= study.in_a_plain_turn);
  CHECK(ours.instructions <= study.instructions);
}

TEST_CASE("every rms_norm variant assembles with no spill") {
  NEEDS_TOOL("ptxas");
  const std::vector<std::string> all_targets = {"sm_80", "sm_90a", "sm_120"};
  for (const std::string& target :
       is_full_run() ? all_targets : std::vector<std::string>{"sm_90a"}) {
    std::set<std::string> seen;
    for (const Type dtype : {f32, f16, bf16}) {
      for (std::int64_t width = 8; width <= 65536; width += is_full_run() ? width / 8 : width) {
        const Plan plan = kernels::plan_rms_norm({.target = target}, {1, width, dtype});
        if (seen.insert(plan.variant).second) {
          INFO(plan.variant << " for " << target);
          check_assembles_cleanly(plan.build().text, target);
        }
      }
    }
  }
}

}  // namespace
}  // namespace warpsmith::test
