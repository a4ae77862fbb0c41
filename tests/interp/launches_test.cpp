// What the CPU device checks of a launch as a whole, and between launches.
#include "formats/signature_json.hpp"
#include "interp/memory/touched_bytes.hpp"
#include "interp/snippets.hpp"
#include "warpsmith/runtime/bundle.hpp"
#include "warpsmith/runtime/kernel.hpp"
#include "warpsmith/tile/builder.hpp"

namespace warpsmith::test {
namespace {

struct Streams {
  void launch(const Stream& stream, const std::string& body, bool is_dependent = false) const {
    stream.launch(device.load(module_with(body)).function("k"),
                  {.block = {64}, .dependent = is_dependent}, {data.data()});
  }

  Device device = Device::cpu();
  Buffer data = device.upload(std::vector<std::uint32_t>(16));
  Stream one = device.create_stream();
  Stream two = device.create_stream();
};

constexpr const char* write_word = "st.u32 [out], 1;";
constexpr const char* read_word = "ld.u32 r, [out]; st.shared.u32 [smem], r;";

TEST_CASE_METHOD(Streams, "launches on two streams race until the host waits") {
  launch(one, write_word);
  CHECK(has(error_of([&] { launch(two, read_word); }).message,
            "races with a write by a launch of 'k', which is on another stream"));
  one.synchronize();
  CHECK(error_of([&] { launch(one, write_word); }).kind == "race");
  data.download<std::uint32_t>();
  launch(one, write_word);
  const Event event = device.create_event();
  one.record(event);
  CHECK(event.is_done());
  launch(two, write_word);
}

TEST_CASE_METHOD(Streams, "two streams may share what they only read or update atomically") {
  for (const Stream& stream : {one, two}) {
    launch(stream, std::string(read_word) + "red.add.u32 [out+4], 1;");
  }
  launch(one, "st.u8 [out+8], 1;");
  launch(two, "st.u8 [out+9], 2;");
  CHECK(data.download<std::uint32_t>().at(1) == 128);
}

TEST_CASE_METHOD(Streams, "copies and graphs are ordered by their streams too") {
  const Graph graph = one.capture([&] { launch(one, write_word); });
  two.clear(data.data(), 4);
  two.launch(graph);
  CHECK(error_of([&] { one.launch(graph); }).kind == "race");
  CHECK(error_of([&] { one.clear(data.data(), 4); }).kind == "race");
}

TEST_CASE_METHOD(Streams, "a dependent launch waits before it touches what the previous one did") {
  const std::string wait = "griddepcontrol.wait;";
  const auto is_found = [&](const std::string& first, const std::string& second) {
    launch(one, first);
    try {
      launch(one, second, true);
      return false;
    } catch (const KernelFault& fault) {
      return has(fault.what(), "which this dependent launch has not waited for [race]");
    }
  };
  CHECK(is_found(write_word, read_word + wait));
  CHECK(is_found(read_word, write_word + wait));
  CHECK(is_found(write_word, by_thread(0, "griddepcontrol.wait") + read_word));
  CHECK_FALSE(
      is_found(write_word, by_thread(0, "griddepcontrol.wait") + "bar.sync 0;" + read_word));
  CHECK_FALSE(is_found(write_word, wait + read_word));
  CHECK_FALSE(is_found(read_word, read_word + wait));
  CHECK_FALSE(is_found(write_word, "prefetch.L2 [out]; st.u32 [out+4], 1;" + wait));
}

TEST_CASE("a set of bytes joins the ranges that it is given in any order") {
  constexpr std::uint64_t size = 96;
  interp::ByteSet set;
  std::vector<bool> expected(size + 8);
  for (std::uint64_t turn = 0; turn < 40; ++turn) {
    const std::uint64_t start = turn * turn * 7 % size;
    set.add(start, turn % 6);
    std::fill_n(expected.begin() + static_cast<std::ptrdiff_t>(start), turn % 6, true);
    for (std::uint64_t at = 0; at < size; ++at) {
      REQUIRE(set.contains(at, 3) == (expected[at] && expected[at + 1] && expected[at + 2]));
      REQUIRE(set.intersects(at, 2) == (expected[at] || expected[at + 1]));
    }
  }
}

TEST_CASE("a cooperative launch has a workspace for a grid-wide barrier") {
  const std::string barrier =
      "mov.u32 r, %envreg1; mov.u32 s, %envreg2; mov.b64 w, {s, r};"
      "red.release.gpu.add.u32 [w+4], 1; spin: ld.acquire.gpu.u32 r, [w+4];"
      "setp.lt.u32 q, r, 9; @q bra spin; red.add.u32 [out], r;";
  CHECK(run_body(barrier, {.threads = 1, .blocks = 9, .cooperative = true}).at(0) == 81);
  CHECK(has(finding_in(barrier, {.threads = 1024, .blocks = 265, .cooperative = true}),
            "has 265 blocks, but only 264 fit"));
}

TEST_CASE("aliases, reserved shared memory and indexed arrays run") {
  const Launch launch = {
      .threads = 1,
      .functions =
          ".const .u32 table[3] = {5, 6, 7}; .func (.reg .b32 y) also(.reg .b32 x);"
          ".func (.reg .b32 y) twice(.reg .b32 x) { add.u32 y, x, x; } .alias also, twice;"};
  CHECK(run_body(
            "mov.u32 s, 1; ld.const.u32 r, table[s+1]; call (r), also, (r);"
            "call (r), twice, (r); mov.u32 s, %reserved_smem_offset_1; red.shared.add.u32 [s], r;"
            "ld.shared.u32 t, [s]; st.u32 [out], t;",
            launch)
            .at(0) == 28);
  CHECK(kinds_in("st.shared.u32 [64], 1;") == "out-of-bounds");
}

// Each of `threads` threads stores one element, `step` elements after the one before.
Program fill(const std::string& target, int threads, int step, bool is_partly_written = false) {
  return tile::build("fill", target, threads, [&](tile::Builder& k) {
    const tile::View out = k.tensor({.name = "out",
                                     .direction = Direction::output,
                                     .dtype = u32,
                                     .shape = {symbol("rows"), 2},
                                     .strides = {symbol("pitch"), 1},
                                     .is_partly_written = is_partly_written});
    k.store(out.at({0, 0}) + (k.thread() / 2 * step + k.thread() % 2), 1);
  });
}

TEST_CASE("an output is written in full, and not between its elements") {
  const std::string target = GENERATE("sm_90a", "gfx942");
  const Device device = Device::cpu({.target = target});
  const Buffer table = device.upload(std::vector(12, 7U));
  Tensor columns = table.tensor(u32, {4, 2});
  columns.strides = {3, 1};
  const auto launch = [&](const Program& program) {
    Kernel(device, program).launch(device.create_stream(), {columns});
  };
  CHECK(has(error_of([&] { launch(fill(target, 8, 2)); }).message, "between its elements"));
  CHECK(has(error_of([&] { launch(fill(target, 5, 3)); }).message,
            "leaves 3 of the 8 elements of its output 'out' unwritten; the first is at [2, 1]"));
  launch(fill(target, 5, 3, true));
  launch(fill(target, 8, 3));
  CHECK(table.download<unsigned>() == std::vector<unsigned>{1, 1, 7, 1, 1, 7, 1, 1, 7, 1, 1, 7});
}

TEST_CASE("an empty grid with an output to write is a warning") {
  Program program = fill("sm_90a", 8, 2);
  program.signature.grid[0] = symbol("rows") / 8;
  const Device device = Device::cpu({}, {.rules = FindingRules().deny("uninitialized")});
  const Tensor out = device.allocate(32).tensor(u32, {4, 2});
  CHECK(
      has(error_of([&] { Kernel(device, program).launch(device.create_stream(), {out}); }).message,
          "is empty, so its output 'out' is left unwritten"));
}

TEST_CASE("a bundle keeps the mark of a partly written output") {
  const Bundle bundle = Bundle::parse(Bundle(fill("sm_90a", 5, 3, true)).bytes());
  CHECK(bundle.signature().tensors.at(0).is_partly_written);
}

TEST_CASE("outputs that the first release wrote only in part are marked as it is read") {
  const Bundle backward = Bundle::read(source_path("tests/data/embedding/backward.format1.wsb"));
  for (const TensorSpec& tensor : backward.signature().tensors) {
    CHECK(tensor.is_partly_written == (tensor.name == "workspace"));
  }
  Program grouped = fill("sm_90a", 5, 3);
  grouped.entry = "grouped_gemm";
  CHECK(parse_signature(to_json(grouped.signature, grouped.entry), "")
            .signature.tensors.at(0)
            .is_partly_written);
}

TEST_CASE("the builder's shared arrays are apart unless they are declared to be reused") {
  const auto launch_with = [](bool is_reused) {
    const Program program = tile::build("k", "sm_90a", 4, [&](tile::Builder& k) {
      const tile::Pointer first = k.shared(u32, 4);
      k.shared(u32, 4);
      if (is_reused) {
        k.ptx().reuse_dynamic_shared("both");
      }
      k.store(first + (k.thread() + 1), 9);
    });
    const Device device = Device::cpu();
    Kernel(device, program).launch(device.create_stream(), {});
  };
  CHECK(error_of([&] { launch_with(false); }).kind == "out-of-bounds");
  CHECK_NOTHROW(launch_with(true));
}

}  // namespace
}  // namespace warpsmith::test
