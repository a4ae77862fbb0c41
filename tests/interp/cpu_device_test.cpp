// The CPU device as a driver uses it: kinds of memory, and the order of streams.
#include "warpsmith/runtime/cpu_device.hpp"

#include <array>
#include <numeric>

#include "interp/snippets.hpp"

namespace warpsmith::test {
namespace {

constexpr const char* store_word = "st.u32 [out], 1;";
constexpr const char* load_word = "ld.u32 r, [out]; setp.eq.u32 q, r, 12345; @q trap;";

std::byte* offset(void* start, std::ptrdiff_t bytes) {
  return static_cast<std::byte*>(start) + bytes;
}

std::string kinds_in(const WorkReport& report) {
  return kinds_of(report.findings);
}

struct Driver {
  WorkReport launch(const Stream& stream, const std::string& body, void* pointer,
                    const LaunchConfig& config = {}, Checks checks = Checks::all) const {
    const std::array<ParameterBytes, 1> arguments = {pointer};
    return cpu.launch(stream, cpu.device().load(module_with(body)).function("k"), config, arguments,
                      checks);
  }

  std::string kinds(const std::string& body, void* pointer) const {
    return kinds_in(launch(legacy, body, pointer));
  }

  WorkReport copy(const Stream& stream, void* to, const void* from, std::size_t bytes,
                  TransferMode mode = TransferMode::synchronous) const {
    return cpu.copy(stream, {to}, {from}, {bytes}, mode);
  }

  WorkReport clear(void* to, TransferSize size, std::size_t pitch = 0) const {
    const std::array zero = {std::byte{0}};
    return cpu.fill(legacy, {to, pitch}, zero, size, TransferMode::synchronous);
  }

  void* zeros(std::size_t bytes, MemoryKind kind = MemoryKind::device) const {
    void* start = cpu.allocate(bytes, kind);
    clear(start, {bytes});
    cpu.synchronize();
    return start;
  }

  bool races(const Stream& stream, const char* body = load_word) const {
    return kinds_in(launch(stream, body, data)) == "race";
  }

  CpuDevice cpu{{.instruction_budget = 100'000}};
  Stream legacy = cpu.create_stream(StreamKind::legacy);
  Stream blocking = cpu.create_stream(StreamKind::blocking);
  Stream also_blocking = cpu.create_stream(StreamKind::blocking);
  Stream one = cpu.create_stream(StreamKind::non_blocking);
  Stream two = cpu.create_stream(StreamKind::non_blocking);
  Event event = cpu.device().create_event();
  void* data = zeros(64);
};

TEST_CASE_METHOD(Driver, "a launch reports how it ended") {
  const auto ending = [&](const std::string& body) {
    return launch(legacy, body, data, {.block = {64}}).ending;
  };
  CHECK(ending("st.u32 [out], t;") == Ending::completed);
  CHECK(ending("st.u8 [out+64], 1;") == Ending::illegal_address);
  CHECK(ending("st.u32 [out+2], 1;") == Ending::misaligned_address);
  CHECK(ending("trap;") == Ending::trap);
  CHECK(ending("bar.sync 0, 96;") == Ending::hang);
  CHECK(ending("mov.u32 r, %pm0;") == Ending::unsupported);
}

TEST_CASE_METHOD(Driver, "an unchecked launch has the same results, and only fatal findings") {
  const std::string body =
      "mad.lo.u32 r, b, 32, t; mul.wide.u32 w, r, 4; add.u64 w, w, out; st.shared.u32 [smem], t;"
      "st.u32 [w], r; ld.u32 s, [w]; add.u32 s, s, 1; st.u32 [w], s;";
  std::vector<std::uint32_t> values(32 * 40);
  void* out = cpu.allocate(4 * values.size(), MemoryKind::device);
  const LaunchConfig config = {.grid = {40}, .block = {32}};
  CHECK(kinds_in(launch(legacy, body, out, config, Checks::none)).empty());
  copy(legacy, values.data(), out, 4 * values.size());
  std::vector<std::uint32_t> expected(values.size());
  std::iota(expected.begin(), expected.end(), 1);
  CHECK(values == expected);
  CHECK(kinds(load_word, out).empty());
  CHECK(kinds_in(launch(legacy, body, out, config)) == "race");
  CHECK(kinds_in(launch(legacy, body, data, config, Checks::none)) == "out-of-bounds");
}

TEST_CASE("a report has the findings that the rules dropped") {
  const Driver driver = {CpuDevice({}, {.rules = FindingRules().allow("race")})};
  const WorkReport report =
      driver.launch(driver.legacy, "st.u32 [out], t;", driver.data, {.block = {2}});
  CHECK(report.findings.empty());
  CHECK(report.allowed.at(0).kind == "race");
}

TEST_CASE_METHOD(Driver, "a function tells its parameters and its occupancy") {
  const LoadedModule module = cpu.device().load(
      ".version 8.7 .target sm_90a .address_size 64 .const .b8 c[12];"
      ".entry a(.param .u8 x, .param .align 16 .b8 y[32]) .maxnreg 24 { .local .b8 stack[40];"
      ".shared .b8 s[1024]; st.shared.u8 [s], 1; } .entry b() {}");
  CHECK(module.kernels() == std::vector<std::string>{"a", "b"});
  const Function function = module.function("a");
  CHECK(function.entry_point().parameters.at(1).offset == 16);
  const KernelResources resources = cpu.resources(function);
  CHECK(resources.registers == 24);
  CHECK(resources.local_bytes == 40);
  CHECK(resources.constant_bytes == 12);
  CHECK(cpu.resident_blocks(function, 32, 0) == 32);
  CHECK(cpu.resident_blocks(function, 650, 0) == 3);
  CHECK(cpu.resident_blocks(function, 32, 100 << 10) == 2);
  CHECK(cpu.resident_blocks(function, 32, 227 << 10) == 0);
}

TEST_CASE_METHOD(Driver, "a driver's clusters can have sixteen blocks") {
  const std::string body =
      "st.shared.u32 [smem], b; barrier.cluster.arrive; barrier.cluster.wait; mov.u32 s, smem;"
      "xor.b32 r, b, 15; mapa.shared::cluster.u32 s, s, r; ld.shared::cluster.u32 r, [s];"
      "mul.wide.u32 w, b, 4; add.u64 w, w, out; st.u32 [w], r;"
      "barrier.cluster.arrive; barrier.cluster.wait;";
  CHECK(kinds_in(launch(legacy, body, data, {.grid = {16}, .cluster = {16}})).empty());
  std::array<std::uint32_t, 16> values = {};
  copy(legacy, values.data(), data, sizeof values);
  CHECK(values[0] == 15);
  CHECK(values[15] == 0);
}

TEST_CASE_METHOD(Driver, "freed memory is found by kernels, copies and a second release") {
  const MemoryKind kind = GENERATE(MemoryKind::device, MemoryKind::managed, MemoryKind::pinned);
  void* freed = zeros(64, kind);
  CHECK(reinterpret_cast<std::uintptr_t>(freed) % 256 == 0);
  CHECK(kinds_in(cpu.release(offset(freed, 4))) == "out-of-bounds");
  CHECK(kinds_in(cpu.release(freed)).empty());
  CHECK(zeros(64, kind) != freed);
  CHECK(has(launch(legacy, load_word, freed).findings.at(0).message,
            "of a freed buffer of 64 bytes"));
  CHECK(kinds(store_word, freed) == "use-after-free");
  CHECK(kinds_in(copy(legacy, data, freed, 4)) == "use-after-free");
  CHECK(cpu.release(freed).ending == Ending::refused);
  CHECK(cpu.memory_at(offset(freed, 63)).value().is_freed);
}

TEST_CASE_METHOD(Driver, "the quarantine of freed memory is bounded") {
  constexpr std::size_t large = std::size_t{300} << 20U;
  std::vector<void*> all(20);
  std::ranges::generate(all, [&] { return cpu.allocate(large, MemoryKind::device); });
  for (void* start : all) {
    cpu.release(start);
  }
  CHECK_FALSE(cpu.memory_at(all.front()));
  CHECK(cpu.memory_at(all.back()));
}

TEST_CASE_METHOD(Driver, "a kernel reaches the host's memory only while it is lent") {
  std::vector<std::uint32_t> host(16);
  CHECK(
      has(launch(legacy, store_word, host.data()).findings.at(0).message, "ordinary host memory"));
  cpu.lend(std::as_writable_bytes(std::span(host)));
  CHECK_THROWS(cpu.lend(std::as_writable_bytes(std::span(host).subspan(3))));
  CHECK(kinds(store_word, host.data()).empty());
  CHECK(host[0] == 1);
  CHECK(has(launch(legacy, "st.u32 [out+64], 1;", host.data()).findings.at(0).message,
            "offset 64 of a buffer"));
  cpu.release(host.data());
  CHECK(kinds(store_word, host.data()) == "out-of-bounds");
}

TEST_CASE_METHOD(Driver, "one unwritten element is found, of any size and in any buffer") {
  const std::size_t bytes = GENERATE(std::size_t{64}, std::size_t{300} << 20U);
  for (const int size : {1, 2, 4, 8}) {
    void* buffer = cpu.allocate(bytes, MemoryKind::device);
    clear(buffer, {static_cast<std::size_t>(64 - size)});
    const std::string load =
        "ld.u" + std::to_string(8 * size) + " w, [out]; add.u64 w, w, 1; cvt.u32.u64 r, w;" + use_r;
    CHECK(kinds(load, offset(buffer, 64 - 2 * size)).empty());
    CHECK(kinds(load, offset(buffer, 64 - size)) == "uninitialized");
    CHECK(kinds("st.u8 [out], 1;" + load, offset(buffer, 64 - size)).empty());
    CHECK(kinds(load, offset(buffer, 64 - size)).empty());
    cpu.release(buffer);
  }
}

TEST_CASE_METHOD(Driver, "copies carry what is unwritten, also through the host") {
  void* partly = cpu.allocate(64, MemoryKind::device);
  clear(partly, {8, 4}, 16);
  std::array<std::uint64_t, 8> host = {};
  if (GENERATE(false, true)) {
    copy(legacy, host.data(), partly, 64);
    copy(legacy, data, host.data(), 64);
  } else {
    copy(legacy, data, partly, 64);
  }
  CHECK(kinds(load_word, offset(data, 20)).empty());
  CHECK(kinds(load_word, offset(data, 24)) == "uninitialized");
}

TEST_CASE_METHOD(Driver, "a struct's padding can be copied, but not calculated with") {
  void* pair = cpu.allocate(32, MemoryKind::device);
  clear(pair, {4});
  const std::string loads = "ld.u32 s, [out]; ld.u32 r, [out+4]; st.shared.u32 [smem], s;";
  CHECK(kinds(loads + "st.shared.u32 [smem+4], r;", pair).empty());
  CHECK(kinds(loads + "add.u32 r, r, 1; st.u32 [out+8], r;", pair) == "uninitialized");
  CHECK(kinds(loads + use_r, pair) == "uninitialized");
  CHECK(kinds(load_word, offset(pair, 4)) == "uninitialized");
}

TEST_CASE_METHOD(Driver, "each element of a vector is written or not by itself") {
  void* pair = cpu.allocate(8, MemoryKind::device);
  clear(pair, {4});
  CHECK(kinds(std::string("ld.v2.u32 {r, s}, [out];") + use_r, pair).empty());
  CHECK(kinds(std::string("ld.v2.u32 {s, r}, [out];") + use_r, pair) == "uninitialized");
  CHECK(kinds("ld.v2.u32 {r, s}, [out]; st.shared.v2.u32 [smem], {r, s};", pair).empty());
}

TEST_CASE_METHOD(Driver, "a pitched copy moves only its rows, and stays within its buffer") {
  std::array<std::uint8_t, 12> host = {};
  std::iota(host.begin(), host.end(), 1);
  const auto copy_with = [&](std::size_t slice_pitch) {
    return cpu.copy(legacy, {data, 4, slice_pitch}, {host.data(), 3, 6}, {3, 2, 2},
                    TransferMode::synchronous);
  };
  CHECK(copy_with(58).ending == Ending::refused);
  CHECK(copy_with(~std::size_t{0}).ending == Ending::refused);
  CHECK(copy_with(8).ending == Ending::completed);
  copy(legacy, host.data(), offset(data, 4), 12);
  CHECK(host == std::array<std::uint8_t, 12>{4, 5, 6, 0, 7, 8, 9, 0, 10, 11, 12, 0});
}

TEST_CASE_METHOD(Driver, "an event orders only the work before it") {
  launch(one, store_word, data);
  one.record(event);
  launch(one, store_word, offset(data, 4));
  SECTION("for a stream, and for those that wait for that one") {
    blocking.wait(event);
    blocking.record(event);
    two.wait(event);
  }
  SECTION("for the host") {
    event.synchronize();
  }
  CHECK_FALSE(races(two));
  CHECK(kinds_in(launch(two, load_word, offset(data, 4))) == "race");
}

TEST_CASE_METHOD(Driver, "a wait before the event is recorded orders nothing") {
  two.wait(event);
  launch(one, store_word, data);
  one.record(event);
  CHECK(races(two));
}

TEST_CASE_METHOD(Driver, "the legacy stream is ordered with the blocking streams only") {
  launch(blocking, store_word, data);
  CHECK(races(also_blocking));
  CHECK_FALSE(races(legacy, store_word));
  CHECK_FALSE(races(also_blocking));
  CHECK(races(one));
  CHECK(races(legacy, store_word));
}

TEST_CASE_METHOD(Driver, "the legacy stream passes on what a blocking stream waited for") {
  launch(one, store_word, data);
  one.record(event);
  blocking.wait(event);
  CHECK_FALSE(races(legacy));
  CHECK(races(two));
  legacy.synchronize();
  CHECK_FALSE(races(two));
}

TEST_CASE_METHOD(Driver, "closing a driver's stream does not wait for it") {
  launch(cpu.create_stream(StreamKind::non_blocking), store_word, data);
  CHECK(races(one));
  cpu.release(zeros(4));
  CHECK_FALSE(races(two));
}

TEST_CASE_METHOD(Driver, "the host waits for a transfer as it does in CUDA") {
  std::uint32_t word = 0;
  void* pinned = zeros(4, MemoryKind::pinned);
  void* other = zeros(4);
  const auto waits = [&](void* to, const void* from, TransferMode mode) {
    cpu.synchronize();
    launch(one, store_word, data);
    CHECK(kinds_in(copy(one, to, from, 4, mode)).empty());
    return !races(two);
  };
  for (const TransferMode mode : {TransferMode::synchronous, TransferMode::asynchronous}) {
    const bool is_synchronous = mode == TransferMode::synchronous;
    CHECK(waits(&word, other, mode));
    CHECK(waits(pinned, other, mode) == is_synchronous);
    CHECK(waits(other, pinned, mode) == is_synchronous);
    CHECK(waits(other, &word, mode) == is_synchronous);
    CHECK_FALSE(waits(other, offset(data, 8), mode));
  }
}

TEST_CASE_METHOD(Driver, "a non-blocking stream does not wait for a fill or a staged copy") {
  clear(data, {4});
  CHECK(races(one));
  cpu.synchronize();
  const std::uint32_t word = 1;
  copy(legacy, data, &word, 4);
  CHECK(kinds_in(launch(one, load_word, data)) == "(race)");
  CHECK(kinds_in(launch(blocking, load_word, data)).empty());
}

TEST_CASE_METHOD(Driver, "allocations and releases in stream order are checked like writes") {
  void* buffer = cpu.allocate(one, 64);
  CHECK(has(launch(two, store_word, buffer).findings.at(0).message, "the buffer's allocation"));
  CHECK(kinds_in(cpu.release(one, buffer)) == "race");
  CHECK(kinds_in(launch(one, store_word, buffer)) == "use-after-free");
  buffer = cpu.allocate(one, 64);
  launch(one, store_word, buffer);
  CHECK(kinds_in(cpu.release(one, buffer)).empty());
}

TEST_CASE_METHOD(Driver, "a write is remembered through the reads of many streams") {
  launch(one, store_word, data);
  one.record(event);
  for (int i = 0; i < 40; ++i) {
    const Stream reader = cpu.create_stream(StreamKind::non_blocking);
    reader.wait(event);
    REQUIRE_FALSE(races(reader));
  }
  CHECK(races(two));
  CHECK(races(one, store_word));
}

TEST_CASE_METHOD(Driver, "a long chain of streams stays in order, and its end is still checked") {
  for (int i = 0; i < 300; ++i) {
    const Stream next = cpu.create_stream(StreamKind::non_blocking);
    next.wait(event);
    REQUIRE(kinds_in(copy(next, data, offset(data, 4), 4)).empty());
    next.record(event);
  }
  CHECK(races(one));
}

TEST_CASE_METHOD(Driver, "a race between streams names a line in each kernel") {
  const std::string file = R"(.file 1 "two.cu" )";
  const auto run = [&](const Stream& stream, const std::string& body) {
    const std::array<ParameterBytes, 1> arguments = {data};
    return cpu.launch(stream, cpu.device().load(module_with(body, file)).function("k"), {},
                      arguments);
  };
  run(one,
      ".loc 1 3 0\n st.u32 [out+4], 1;\n.loc 1 4 0\n st.u32 [out], 1;\n.loc 1 5 0\n ld.u32 r, "
      "[out];");
  const Diagnostic race = run(two, std::string(".loc 1 9 2\n") + load_word).findings.at(0);
  CHECK(to_string(race).starts_with("two.cu:9:2: error: a read of 4 bytes"));
  CHECK(has(to_string(race), "that launch writes this part of the buffer at two.cu:4"));
  CHECK(copy(blocking, offset(data, 8), offset(data, 4), 4).findings.at(0).line == 3);
}

TEST_CASE_METHOD(Driver, "a dependent launch that is built for an older GPU gets a warning") {
  const std::array<ParameterBytes, 1> arguments = {data};
  const Function old = cpu.device().load(module_with(load_word, "", "", "sm_80")).function("k");
  launch(one, store_word, data);
  CHECK(kinds_in(cpu.launch(one, old, {.dependent = true}, arguments)) == "(race)");
}

TEST_ON_EVERY_DEVICE(waits_for_event, "a stream waits for an event of another") {
  const Stream first = device.create_stream();
  const Stream second = device.create_stream();
  const Event event = device.create_event();
  const Buffer source = device.upload(std::vector{7, 8});
  const Buffer middle = device.upload(std::vector{0, 0});
  const Buffer target = device.upload(std::vector{0, 0});
  first.copy(middle.data(), source.data(), 8);
  first.record(event);
  second.wait(event);
  second.copy(target.data(), middle.data(), 8);
  second.record(event);
  event.synchronize();
  CHECK(event.is_done());
  CHECK(target.download<int>() == std::vector{7, 8});
}

}  // namespace
}  // namespace warpsmith::test
