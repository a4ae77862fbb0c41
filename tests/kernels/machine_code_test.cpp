// What ptxas makes of the library's kernels.
#include <algorithm>
#include <cstdio>
#include <set>

#include "harness/harness.hpp"
#include "support/text.hpp"
#include "warpsmith/kernels/gemm.hpp"
#include "warpsmith/kernels/rms_norm.hpp"

namespace warpsmith::test {
namespace {

using Listing = std::vector<std::string>;

void check_assembles_cleanly(const std::string& text, const std::string& target) {
  const Assembled result = assemble(text, target);
  INFO(result.log);
  CHECK(result.is_accepted);
  CHECK(has(result.log, " 0 bytes spill stores, 0 bytes spill loads"));
  CHECK(result.log.find("C75") == std::string::npos);
  CHECK(result.log.find("warning") == std::string::npos);
}

// The line that a branch goes to, or else the line itself.
std::size_t destination(const Listing& code, std::size_t line) {
  const std::size_t start = code[line].find("(.L");
  if (start == std::string::npos || code[line].find("BRA") == std::string::npos) {
    return line;
  }
  const std::string label =
      code[line].substr(start + 1, code[line].find(')', start) - start - 1) + ":";
  return static_cast<std::size_t>(std::ranges::find(code, label) - code.begin());
}

struct MainLoop {
  std::size_t instructions = 0;
  std::size_t in_a_plain_turn = 0;  // One that stores no part, and whose stage is already full.
};

MainLoop measure_main_loop(const std::string& text) {
  const Listing code = disassemble(assemble(text, "sm_90a"));
  const auto first_mma = static_cast<std::size_t>(
      std::ranges::find_if(code,
                           [](const std::string& line) { return line.starts_with("HGMMA"); }) -
      code.begin());
  std::size_t last = first_mma;
  while (last < code.size() && destination(code, last) >= first_mma) {
    ++last;
  }
  REQUIRE(last < code.size());

  MainLoop loop;
  std::size_t skipping_to = 0;
  for (std::size_t line = destination(code, last); line <= last; ++line) {
    if (code[line].starts_with(".L")) {
      continue;
    }
    ++loop.instructions;
    if (line >= skipping_to) {
      ++loop.in_a_plain_turn;
      skipping_to = destination(code, line) <= last ? destination(code, line) : line;
    }
  }
  return loop;
}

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
