#include "warpsmith/support/target.hpp"

#include "amdgcn/checker/tables.hpp"
#include "harness/harness.hpp"
#include "interp/snippets.hpp"

namespace warpsmith::test {
namespace {

constexpr std::uint32_t kib = 1024;

std::string launch_on(const std::string& target, const LaunchConfig& config) {
  const Device device = Device::cpu({.target = target});
  try {
    const Function kernel = device.load(module_with("")).function("k");
    device.create_stream().launch(kernel, config, {std::uint64_t{0}});
  } catch (const Error& error) {
    return error.diagnostic().message;
  }
  return "ran";
}

TEST_CASE("a target knows its vendor, its number and its first PTX version") {
  const Target hopper("sm_90a");
  CHECK(hopper.sm() == 90);
  CHECK(hopper.lanes() == 32);
  CHECK(hopper.first_version() == PtxVersion{8, 0});
  CHECK(Target("gfx942:xnack-") == Target("gfx942"));
  CHECK(Target("gfx942").lanes() == 64);
  CHECK(Target("gfx942").has_fnuz_floats());
  CHECK_FALSE(Target("gfx950").has_fnuz_floats());
  CHECK(vendor_of("gfx1100") == GpuVendor::amd);
  CHECK_FALSE(Target::find("gfx1100"));
  CHECK(has(error_of([] { Target("gfx1100").name(); }).message, "gfx941, gfx942 or gfx950"));
  CHECK(has(error_of([] { Target(GpuVendor::nvidia, "gfx942").name(); }).message, "not a PTX"));
}

TEST_CASE("a block of the greatest size fits on a multiprocessor of every target") {
  for (const GpuVendor vendor : {GpuVendor::nvidia, GpuVendor::amd}) {
    for (const Target target : Target::all(vendor)) {
      INFO(target.name());
      const TargetLimits& limits = target.limits();
      CHECK(limits.block_shared_bytes + limits.reserved_shared_bytes <= limits.shared_bytes);
      CHECK((limits.cluster_blocks > 1) == (target.sm() >= 90));
    }
  }
}

TEST_CASE("the AMDGCN checker's GPUs are the table's") {
  CHECK(amdgcn::spec::all_gpus.size() == Target::all(GpuVendor::amd).size());
  CHECK(to_string(amdgcn::Gpu::gfx90a) == "gfx90a");
  CHECK(to_string(amdgcn::Gpu::gfx942) == "gfx942");
  CHECK(to_string(amdgcn::Gpu::gfx950) == "gfx950");
}

TEST_CASE("the CPU device has the shared memory of its target") {
  const auto [target, most] = GENERATE(table<std::string, std::uint32_t>(
      {{"sm_80", 163 * kib}, {"sm_89", 99 * kib}, {"sm_90a", 227 * kib}, {"sm_120a", 99 * kib}}));
  CHECK(Device::open("cpu:" + target).info().max_shared_bytes == most);
  CHECK(DeviceInfo{.target = target}.max_shared_bytes == most);
  CHECK(launch_on(target, {.shared_bytes = most - kib}) == "ran");
  CHECK(has(launch_on(target, {.shared_bytes = most + 1}), "allows " + std::to_string(most)));
}

TEST_CASE("the CPU device has clusters only if its target does") {
  const LaunchConfig pair = {.grid = {2}, .cluster = {2}};
  CHECK(launch_on("sm_120a", pair) == "ran");
  CHECK(has(launch_on("sm_80", pair), "sm_80 has no clusters"));
  CHECK(error_of([] { Device::open("cpu:sm_81"); }).kind == FindingKind::target);
}

TEST_CASE("special registers show the target's multiprocessors") {
  const auto words =
      run_body("mov.u32 r, %nsmid; mov.u32 s, %nwarpid; st.global.v2.u32 [out], {r, s};",
               {.threads = 1, .options = {.target = "sm_120a"}});
  CHECK(words[0] == 170);
  CHECK(words[1] == 48);
}

// Every block waits until all have started, which needs them all to be resident at once.
TEST_CASE("a grid that must be resident deadlocks on a target that is too small for it") {
  const std::string meet =
      "red.relaxed.gpu.global.add.u32 [out], 1; mov.u32 s, %nctaid.x;\n"
      "wait: ld.relaxed.gpu.global.u32 r, [out]; setp.lt.u32 q, r, s; @q bra wait;";
  const auto kinds_on = [&](const std::string& target) {
    return kinds_in(meet, {.threads = 1,
                           .blocks = 300,
                           .options = {.instruction_budget = 10'000'000, .target = target}});
  };
  CHECK(kinds_on("sm_80").empty());
  CHECK(kinds_on("sm_87") == "deadlock");  // It holds 16 blocks on each of 16 multiprocessors.
}

}  // namespace
}  // namespace warpsmith::test
