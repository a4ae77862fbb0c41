// spec/amdgcn against llvm-mc.
#include <set>

#include "amdgcn/sweep.hpp"
#include "harness/harness.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::test::amdgcn_sweep {
namespace {

std::string first_disagreements(const Tally& tally) {
  const std::span all(tally.disagreements);
  return join(all.first(std::min<std::size_t>(all.size(), 20)), "\n");
}

std::size_t mnemonic_count(Gpu gpu) {
  std::set<std::string_view> names;
  for (const auto& form : amdgcn::spec::forms()) {
    if (form.gpus.has(gpu)) {
      names.insert(form.name);
    }
  }
  return names.size();
}

TEST_CASE("the AMDGCN spec has as many mnemonics as LLVM's disassembler prints") {
  CHECK(mnemonic_count(Gpu::gfx90a) == 1135);
  CHECK(mnemonic_count(Gpu::gfx940) == 1151);
  CHECK(mnemonic_count(Gpu::gfx941) == 1151);
  CHECK(mnemonic_count(Gpu::gfx942) == 1151);
  CHECK(mnemonic_count(Gpu::gfx950) == 1248);
}

TEST_CASE("every AMDGCN form assembles on its GPUs, and on no other") {
  NEEDS_TOOL("llvm-mc-22");
  for (int seed = 1; seed <= (is_full_run() ? 3 : 1); ++seed) {
    const Tally tally = judge(example_cases(seed, is_full_run() ? 1 : 2));
    INFO(first_disagreements(tally));
    CHECK(tally.disagreements.empty());
    CHECK(tally.lines > 4000);
    CHECK(tally.refused > 200);
  }
}

TEST_CASE("match agrees with llvm-mc on near misses of AMDGCN forms") {
  NEEDS_TOOL("llvm-mc-22");
  const Tally tally = judge(near_miss_cases(1, is_full_run() ? 100'000 : 5'000));
  INFO(first_disagreements(tally));
  CHECK(tally.disagreements.size() * 500 <= tally.lines);
  // A sweep that is all refused, or all accepted, would show little.
  CHECK(tally.refused > tally.lines / 2);
  CHECK(tally.refused < tally.lines * 9 / 10);
}

}  // namespace
}  // namespace warpsmith::test::amdgcn_sweep
