// Bounded waits and cycle counters.
#include <chrono>
#include <filesystem>

#include "embedding/fixtures.hpp"
#include "harness/building.hpp"
#include "warpsmith/ptx/hopper.hpp"
#include "warpsmith/runtime/cycle_counters.hpp"
#include "warpsmith/tile/builder.hpp"

namespace warpsmith::test {
namespace {

using namespace std::chrono_literals;

constexpr Location empty_wait = {"pipeline.cpp", 31};
constexpr Location ready_wait = {"pipeline.cpp", 47};

// In block 1, thread 33 waits for `empty[2]` and thread 64 for `ready`, at which nobody arrives.
// With `has_watchdog`, thread 0 ends both waits after seconds, so that no GPU can hang.
void stuck_kernel(ptx::Builder& k, bool has_watchdog) {
  k.reqntid({96});
  k.signature().grid = {2, 1, 1};
  const Variable ready = k.shared(8, 8, "ready");
  k.dynamic_shared(1000, 128, "tiles");
  const ptx::MbarrierRing ring(k, 4);
  k.when(ptx::ctaid.x == 0) << ptx::ret();
  k.if_(ptx::tid.x == 0, [&] {
    ring.init(1, 1);
    k << ptx::mbarrier.init.shared.b64(mem(ready), 1);
  });
  k << ptx::bar.sync(0);
  ptx::mbarrier_wait(k, ring.full(0), 1);
  k.if_(ptx::tid.x == 33, [&] { ptx::mbarrier_wait(k, ring.empty(2), 0, empty_wait); });
  k.if_(ptx::tid.x == 64, [&] { ptx::mbarrier_wait(k, ready, 0, ready_wait); });
  k.if_(ptx::tid.x == 0 && Expr(has_watchdog), [&] {
    k.for_(0, 10'000, 1, [&](Reg /*i*/) { k << ptx::nanosleep.u32(1'000'000); });
    k << ptx::mbarrier.arrive.shared.b64(ptx::sink, mem(k.let(ring.empty(2))));
    k << ptx::mbarrier.arrive.shared.b64(ptx::sink, mem(ready));
  });
}

Program stuck_program(const std::string& target, bool has_watchdog, const DebugOptions& debug) {
  return ptx::build_program(
      "stuck", target, [&](ptx::Builder& k) { stuck_kernel(k, has_watchdog); }, {.debug = debug});
}

// Warp 0 waits for warp 1, which first sleeps.
void slow_kernel(tile::Builder& k) {
  const tile::View out = k.output("out", u32, {1});
  const ptx::MbarrierRing ring(k.ptx(), 2);
  k.if_(k.thread() == 0, [&] { ring.init(1, 1); });
  k.barrier();
  k.if_(k.thread() == 32, [&] {
    k.for_(0, 600, 1, [&](Reg /*i*/) { k << ptx::nanosleep.u32(10'000); });
    k << ptx::mbarrier.arrive.shared.b64(ptx::sink, mem(k.let(ring.full(1))));
  });
  k.if_(k.thread() == 0, [&] {
    k.timed("waiting", [&] { ptx::mbarrier_wait(k.ptx(), ring.full(1), 0); });
    k.store(out.at({0}), 7);
  });
}

void check_slow_kernel(const Device& device, const Kernel& kernel) {
  const Buffer out = device.allocate(4);
  kernel.launch(device.create_stream(), {out.tensor(u32, {1})});
  CHECK(out.download<std::uint32_t>().at(0) == 7);
}

// In each of three blocks, both warps run `outer` once, and part of warp 1 runs `inner` five times.
void timed_kernel(tile::Builder& k) {
  k.grid(3);
  const auto nap = [&] {
    k << ptx::nanosleep.u32(100);
  };
  k.timed("outer", [&] {
    k.if_(k.thread() >= 40, [&] {
      k.for_(0, 4, 1, [&](Reg /*i*/) { k.timed("inner", nap); });
      k.timed("inner", nap);
    });
  });
}

// A trap ends the context for the rest of a process, so the next test runs this one in its own.
TEST_CASE("the body of the test of a wait that gives up", "[.own-process]") {
  const Device device = Device::cuda();
  const Stream stream = device.create_stream();
  const Buffer other = device.allocate(4);
  Kernel(device, stuck_program(device.info().target, true, {.wait_limit = 50ms}))
      .launch(stream, {});
  std::vector<Diagnostic> findings;
  try {
    stream.synchronize();
  } catch (const KernelFault& fault) {
    findings = fault.findings();
  }
  REQUIRE(findings.size() == 2);
  CHECK(to_string(findings[0])
            .starts_with("stuck.ptx: error: 'stuck' gave up after waiting 50 ms for the phase of "
                         "parity 0 of the "
                         "mbarrier empty[2] [deadlock]\n"
                         "  note: written at pipeline.cpp:31\n"
                         "  note: in thread (33, 0, 0) of block (1, 0, 0)\n"));
  CHECK(findings[1].message.ends_with("the mbarrier ready"));
  CHECK(findings[1].origin == "pipeline.cpp:47");
  CHECK(has(error_of([&] { other.download<int>(); }).message, "empty[2]"));
}

TEST_CASE("a wait that gives up names its barrier, thread and line", "[gpu]") {
  NEEDS_GPU();
  const CommandResult result =
      run_command({std::filesystem::read_symlink("/proc/self/exe"), "[own-process]"});
  INFO(result.out << result.err);
  CHECK(result.status == 0);
  CHECK(has(result.out, "All tests passed"));
}

TEST_CASE("the CPU device reports a deadlock of bounded waits as usual") {
  const Device device = Device::cpu();
  const Kernel stuck(device, stuck_program("sm_90a", false, {.wait_limit = 1ms}));
  const Diagnostic finding = error_of([&] { stuck.launch(device.create_stream(), {}); });
  CHECK(has(finding.message, "the mbarrier empty[2], whose phase 0 is still missing 1 arrival"));
  CHECK(finding.origin == "pipeline.cpp:31");
  check_slow_kernel(device,
                    {device, tile::build("slow", "sm_90a", 64, slow_kernel, {.wait_limit = 1ms})});
}

TEST_ON_EVERY_DEVICE(slow_wait, "a bounded wait that ends in time changes nothing") {
  const Program slow =
      tile::build("slow", device.info().target, 64, slow_kernel, {.wait_limit = 5s});
  check_slow_kernel(device, {device, slow});
}

TEST_CASE("debug options that are off add no code") {
  const auto text_of = [](bool is_timed) {
    return build_text([&](ptx::Builder& k) {
      const auto wait = [&] {
        ptx::mbarrier_wait(k, k.shared(8, 8, "full"), 0);
      };
      is_timed ? k.timed("waiting", wait) : wait();
    });
  };
  CHECK(text_of(true) == text_of(false));
  CHECK(has(text_of(true),
            "$L_wait:\n\tmbarrier.try_wait.parity.shared.b64 %p0, [%u0], %u1;\n"
            "\t@!%p0 bra $L_wait;\n}"));
}

TEST_CASE("the environment turns the debug options on, even for a variant that is loaded") {
  const Device device = Device::cpu();
  const Plan plan = {"slow", [] { return tile::build("slow", "sm_90a", 64, slow_kernel); }};
  const auto variable_count = [&] {
    return device.load(plan).modules().at(0).variables().size();
  };
  CHECK(variable_count() == 0);
  {
    const ScopedVariable limit("WARPSMITH_WAIT_LIMIT_MS", "250");
    CHECK(has(plan.build().text, " = 250000000;"));
    CHECK(variable_count() == 2);
    const ScopedVariable counts("WARPSMITH_COUNT_CYCLES", "1");
    CHECK(CycleCounters(device.load(plan)).regions() == std::vector<std::string>{"waiting"});
  }
  CHECK(variable_count() == 0);
  const ScopedVariable bad("WARPSMITH_WAIT_LIMIT_MS", "1s");
  CHECK(error_of([&] { plan.build(); }).message ==
        "WARPSMITH_WAIT_LIMIT_MS must be a whole number, but is '1s'");
}

TEST_CASE("debug code assembles") {
  NEEDS_TOOL("ptxas");
  const DebugOptions both = {.wait_limit = std::chrono::milliseconds::max(), .counts_cycles = true};
  for (const char* target : {"sm_80", "sm_90a"}) {
    const Assembled result =
        assemble(tile::build("slow", target, 64, slow_kernel, both).text, target);
    INFO(result.log);
    CHECK(result.is_accepted);
  }
}

TEST_ON_EVERY_DEVICE(counts_cycles, "timed regions count cycles and passes for each warp") {
  const Kernel kernel(device, tile::build("timed", device.info().target, 64, timed_kernel,
                                          {.counts_cycles = true}));
  const CycleCounters counters(kernel);
  const Stream stream = device.create_stream();
  kernel.launch(stream, {});
  kernel.launch(stream, {});
  const RegionCycles inner = counters.read("inner");
  const RegionCycles outer = counters.read("outer");
  REQUIRE(inner.warps.size() == 2);
  REQUIRE(outer.warps.size() == 2);
  CHECK(inner.warps[0].passes == 0);
  CHECK(outer.warps[0].passes == 6);
  // A GPU may run the lanes of a divergent warp in several groups, each of which is a pass.
  CHECK(inner.warps[1].passes >= 30);
  CHECK((device.info().id.kind != DeviceKind::cpu || inner.total.passes == 30));
  CHECK(inner.total.average() > 0);
  CHECK(outer.total.cycles == outer.warps[0].cycles + outer.warps[1].cycles);
  counters.reset();
  CHECK(counters.read("outer").total.passes == 0);
  CHECK(has(error_of([&] { counters.read("other"); }).message, "the kernel has inner, outer"));
}

TEST_CASE("mistakes with the debug options are errors") {
  const Kernel plain(Device::cpu(), tile::build("timed", "sm_90a", 64, timed_kernel));
  CHECK(
      has(error_of([&] { const CycleCounters none(plain); }).message, "WARPSMITH_COUNT_CYCLES=1"));
  CHECK(build_error([](ptx::Builder& k) { k.timed("a;b", [] {}); }).kind == "name");
  CHECK(has(error_of([] { stuck_program("sm_90a", false, {.wait_limit = -1ms}); }).message,
            "negative"));
}

}  // namespace
}  // namespace warpsmith::test
