// Findings refer to shared memory and to barriers by their names.
#include "harness/building.hpp"
#include "interp/snippets.hpp"
#include "warpsmith/ptx/hopper.hpp"
#include "warpsmith/runtime/kernel.hpp"
#include "warpsmith/tile/builder.hpp"

namespace warpsmith::test {
namespace {

std::string finding_of_text(const std::string& text, std::uint32_t shared_bytes) {
  const Device device = Device::cpu();
  return to_string(error_of([&] {
    device.create_stream().launch(device.load(text).function("test"),
                                  {.block = {64}, .shared_bytes = shared_bytes}, {});
  }));
}

std::string finding_of_kernel(const KernelBody& body) {
  const Program program = ptx::build_program("test", "sm_90a", body);
  return finding_of_text(program.text, program.signature.shared_bytes);
}

void wait_for_nobody(ptx::Builder& k, const ptx::MbarrierRing& ring) {
  k.if_(ptx::tid.x == 0, [&] { ring.init(1, 1); });
  k << ptx::bar.sync(0);
  ptx::mbarrier_wait(k, ring.empty(2), 0);
}

void race_in_second_stage(ptx::Builder& k) {
  k << ptx::st.shared.u32(mem(k.shared(20, 4, "before")), 0);
  k.dynamic_shared(8, 8);
  const Variable tiles = k.dynamic_shared(4096, 1024, "a_tiles", 4);
  k << ptx::st.shared.u32(mem(tiles, 1280), k.let(ptx::tid.x));
}

TEST_CASE("a deadlock names the barrier of a ring") {
  const auto in_last_of = [](const std::vector<std::string>& names) {
    return finding_of_kernel([&](ptx::Builder& k) {
      std::optional<ptx::MbarrierRing> last;
      for (const std::string& name : names) {
        last.emplace(k, 4, name);
      }
      wait_for_nobody(k, *last);
    });
  };
  CHECK(has(in_last_of({""}), "waits for the mbarrier empty[2], whose phase 0"));
  CHECK(has(in_last_of({"", "keys"}), "the mbarrier keys.empty[2],"));
  CHECK(has(in_last_of({"", ""}), "the mbarrier empty_1[2],"));
  CHECK(has(in_last_of({"keys", "keys"}), "the mbarrier keys_1.empty[2],"));
}

TEST_CASE("a misused barrier is named") {
  CHECK(has(finding_of_kernel(
                [](ptx::Builder& k) { ptx::mbarrier_wait(k, ptx::MbarrierRing(k, 2).full(1), 0); }),
            "the mbarrier full[1] is used before mbarrier.init"));
  CHECK(has(
      finding_of_kernel([](ptx::Builder& k) { ptx::mbarrier_wait(k, k.dynamic_shared(8, 8), 0); }),
      "the mbarrier at shared offset 0 is used before"));
}

TEST_CASE("a name travels in the text, however the file is saved") {
  const std::string text = build_text(race_in_second_stage);
  CHECK(has(text, "// shared a_tiles[4]: 4096 bytes at offset 1024\n.extern .shared"));
  std::string with_crlf;
  for (const char c : text) {
    with_crlf += c == '\n' ? "\r\n" : std::string(1, c);
  }
  for (const std::string& saved : {text, with_crlf, ptx::format(ptx::parse(text))}) {
    CHECK(has(finding_of_text(saved, 5120), "at a_tiles[1] + 256 in the block's shared memory"));
  }
  CHECK(has(finding_of_text(text, 2048), "at a_tiles[1] + 256, which is offset 3328 of the"));
  const std::string stripped = ptx::format(ptx::parse(text), ptx::Comments::strip);
  CHECK(has(finding_of_text(stripped, 5120), "at offset 3328 of the block's 6144 bytes"));
}

TEST_CASE("a name adds nothing to the machine code") {
  NEEDS_TOOL("ptxas");
  const std::string text = build_text(race_in_second_stage);
  CHECK(machine_code(text) == machine_code(ptx::format(ptx::parse(text), ptx::Comments::strip)));
}

TEST_CASE("the variables of parsed PTX are named") {
  const auto read_of = [](const std::string& declaration, const std::string& address) {
    return finding_in(declaration + " ld.shared.u32 r, [" + address + "]; st.global.u32 [out], r;");
  };
  CHECK(has(read_of("", "smem+12"), "at smem + 12 in the block's shared memory, which nothing"));
  CHECK(has(read_of("", "smem+64"), "at smem + 64, which is offset 64 of the block's 64 bytes"));
  CHECK(has(read_of(".shared .u64 flags[4];", "flags+20"), "at flags[2] + 4 in"));
  CHECK(has(read_of(".shared .u32 _ZZ1fiE4sums[4];", "_ZZ1fiE4sums+4"), "at sums[1] in"));
  CHECK(has(read_of("\n// shared tail[2]: 8 bytes at offset 8\n// shared bad[0]: 1 bytes at offset "
                    "12\n.shared .align 4 .b8 all[16];",
                    "all+12"),
            "at tail[1] in"));
}

TEST_CASE("the tile builder's allocations are named on both vendors") {
  const std::string target = GENERATE("sm_90a", "gfx942");
  const Device device = Device::cpu({.target = target});
  const auto finding_of = [&](const std::function<void(tile::Builder&)>& body) {
    const Kernel kernel(device, tile::build("test", target, 128, body));
    return to_string(error_of([&] { kernel.launch(device.create_stream(), {}); }));
  };
  CHECK(has(finding_of([](tile::Builder& k) {
              k.shared(u32, 16, "slots");
              k.store(k.shared(u32, 8, "slots") + 3, k.thread());
            }),
            "at slots_1[3] in the block's shared memory"));
  CHECK(has(finding_of([](tile::Builder& k) {
              const tile::Tile tiles = k.shared(u32, tile::Layout::row_major({8, 8}), 2, "tiles");
              k.store(tiles.memory->base + 66, k.thread());
            }),
            "at tiles[1] + 8 in"));
}

TEST_CASE("a bad name or count for shared memory is refused") {
  for (const char* name : {"a b", "a\ntrap;", "1a", "a.", ".a", "a..b", "a[2]"}) {
    CHECK(build_error([&](ptx::Builder& k) { k.dynamic_shared(8, 8, name); }).kind == "name");
  }
  for (const int count : {0, -1, 3}) {
    CHECK(has(build_error([&](ptx::Builder& k) { k.dynamic_shared(8, 8, "a", count); }).message,
              "equal elements"));
  }
}

}  // namespace
}  // namespace warpsmith::test
