// The copies, loads and stores that sm_100a adds, other than those of tensor memory.
#include <numeric>

#include <fmt/core.h>

#include "interp/snippets.hpp"

namespace warpsmith::test {
namespace {

using Bytes = std::vector<std::uint8_t>;

constexpr const char* tile_declaration = ".shared .align 1024 .b8 tile[1024];";

// Runs a body that sees a tensor map at `map`, an mbarrier at `smem`, and a tile of zeros at `s`.
// Byte i of the tensor is i modulo 251.
struct TensorCopy {
  explicit TensorCopy(TensorMapSpec spec) {
    Bytes data(4096);
    for (std::size_t i = 0; i < data.size(); ++i) {
      data[i] = static_cast<std::uint8_t>(i % 251);
    }
    tensor.write(std::as_bytes(std::span(data)));
    spec.base = tensor.data();
    map.write(device.encode(spec).bytes);
  }

  // Returns the tiles of all blocks.
  Bytes run(const std::string& body, std::uint32_t blocks = 1) const {
    const std::string sync = "barrier.cluster.arrive; barrier.cluster.wait;";
    const std::string text = module_with(
        fmt::format(
            ".reg .b64 map; mov.u64 map, {}; mov.u32 s, tile; st.bulk.shared::cta [s], 1024, 0;"
            "mbarrier.init.shared.b64 [smem], 1; fence.proxy.async; {}\n{}\n{}",
            map.data(), sync, body, sync) +
            "mad.wide.u32 w, b, 1024, out;"
            "cp.async.bulk.global.shared::cta.bulk_group [w], [tile], 1024;"
            "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;",
        tile_declaration, {}, "sm_100a");
    const Buffer out = device.allocate(std::size_t{1024} * blocks);
    device.create_stream().launch(device.load(text).function("k"),
                                  {.grid = {blocks}, .block = {1}, .cluster = {blocks}},
                                  {out.data()});
    return out.download<std::uint8_t>();
  }

  std::string fault(const std::string& body, std::uint32_t blocks = 1) const {
    return error_of([&] { run(body, blocks); }).message;
  }

  Device device = strict_cpu({.instruction_budget = 100'000});
  Buffer tensor = device.allocate(4096);
  Buffer map = device.allocate(sizeof(TensorMap));
};

std::string tensor_load(const std::string& modifiers, const std::string& operands) {
  return fmt::format(
      "cp.async.bulk.tensor.2d.shared::cluster.global{}.mbarrier::complete_tx::bytes {};",
      modifiers, operands);
}

std::string await_bytes(int bytes) {
  return fmt::format(
      "mbarrier.arrive.expect_tx.shared.b64 _, [smem], {};"
      "again: mbarrier.try_wait.parity.shared.b64 q, [smem], 0; @!q bra again;",
      bytes);
}

std::string load_box(int column, int bytes) {
  return tensor_load("", fmt::format("[s], [map, {{{}, 0}}], [smem]", column)) + await_bytes(bytes);
}

// Ends the kernel.
std::string tensor_store(const std::string& modifiers, const std::string& corner) {
  return fmt::format(
      "cp.async.bulk.tensor.2d.global.shared::cta{}.bulk_group [map, {{{}}}], [tile];"
      "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0; ret;",
      modifiers, corner);
}

Bytes part_of(const Bytes& bytes, std::size_t first, std::size_t count) {
  const std::span part = std::span(bytes).subspan(first, count);
  return {part.begin(), part.end()};
}

Bytes counting(std::uint8_t first, std::size_t count) {
  Bytes bytes(count);
  std::iota(bytes.begin(), bytes.end(), first);
  return bytes;
}

constexpr TensorMapSpec short_rows = {nullptr, u8, 2, {32, 8}, {32}, {16, 1}};

TEST_CASE("the copies of a pair may signal one of its blocks") {
  const TensorCopy copy(short_rows);
  const auto body = [](const std::string& group, const std::string& leader) {
    return "mapa.shared::cluster.u32 s, s, b;" + leader +
           "mov.u32 t, smem; mapa.shared::cluster.u32 t, t, r;" +
           tensor_load(group, "[s], [map, {0, b}], [t]") + "setp.ne.u32 q, b, r; @q bra done;" +
           await_bytes(32) + "done:";
  };
  const Bytes tiles = copy.run(body(".cta_group::2", "and.b32 r, b, 2;"), 4);
  for (std::size_t block = 0; block < 4; ++block) {
    CHECK(part_of(tiles, 1024 * block, 16) == counting(32 * block, 16));
  }
  CHECK(has(copy.fault(body(".cta_group::1", "and.b32 r, b, 2;"), 4),
            "in the block that it copies to"));
  CHECK(has(copy.fault(body(".cta_group::2", "mov.u32 r, 0;"), 4), "in the pair of blocks"));
}

TEST_CASE("a multicast to pairs signals the block of each that has the mbarrier's parity") {
  // Block 0 copies to blocks 0, 2 and 3, and names the mbarrier of block 1.
  const std::string body =
      "mov.u32 t, smem; mapa.shared::cluster.u32 t, t, 1; setp.eq.u32 q, b, 0; @q " +
      tensor_load(".multicast::cluster.cta_group::2", "[s], [map, {0, 1}], [t], 13") +
      "and.b32 r, b, 1; setp.eq.u32 q, r, 0; @q bra done; mad.lo.u32 r, b, 8, 8;"
      "mbarrier.arrive.expect_tx.shared.b64 _, [smem], r;"
      "again: mbarrier.try_wait.parity.shared.b64 q, [smem], 0; @!q bra again; done:";
  const Bytes tiles = TensorCopy(short_rows).run(body, 4);
  for (std::size_t block = 0; block < 4; ++block) {
    CHECK(part_of(tiles, 1024 * block, 16) == (block == 1 ? Bytes(16) : counting(32, 16)));
  }
}

TEST_CASE("gather4 and scatter4 move four chosen rows") {
  const TensorCopy copy(short_rows);
  const std::string gather =
      tensor_load(".tile::gather4", "[s], [map, {16, 5, 8, 0, 2}], [smem]") + await_bytes(64);
  const Bytes tile = copy.run(gather);
  CHECK(part_of(tile, 0, 16) == counting(176, 16));
  CHECK(part_of(tile, 16, 16) == Bytes(16));
  CHECK(part_of(tile, 32, 16) == counting(16, 16));
  copy.run(gather + tensor_store(".tile::scatter4", "0, 1, 3, 9, 7"));
  const Bytes tensor = copy.tensor.download<std::uint8_t>();
  CHECK(part_of(tensor, 32, 16) == counting(176, 16));
  CHECK(part_of(tensor, 96, 16) == Bytes(16));
  CHECK(part_of(tensor, 224, 16) == counting(80, 16));
  CHECK(part_of(tensor, 288, 16) == counting(37, 16));
  CHECK(has(TensorCopy({nullptr, u8, 2, {32, 8}, {32}, {16, 4}}).fault(gather), "has one row"));
}

TensorMapSpec sub_byte_rows(SubByte type) {
  return {.rank = 2, .dims = {256, 2}, .strides = {256}, .box = {128, 2}, .sub_byte = type};
}

TEST_CASE("a load of sub-byte elements counts their bytes without the padding") {
  CHECK(part_of(TensorCopy(sub_byte_rows(SubByte::b4x16)).run(load_box(128, 128)), 64, 64) ==
        counting(69, 64));
  const Bytes fp4 = TensorCopy(sub_byte_rows(SubByte::b4x16_p64)).run(load_box(128, 128));
  const Bytes fp6 = TensorCopy(sub_byte_rows(SubByte::b6x16_p32)).run(load_box(128, 192));
  for (std::size_t unit = 0; unit < 8; ++unit) {
    CHECK(part_of(fp4, 128 + 16 * unit, 8) == counting(69 + 8 * unit, 8));
    CHECK(part_of(fp6, 128 + 16 * unit, 12) == counting(101 + 12 * unit, 12));
  }
  CHECK(has(TensorCopy(sub_byte_rows(SubByte::b4x16_p64)).fault(load_box(64, 128)),
            "multiple of 128"));
}

TEST_CASE("a store of six-bit elements packs them") {
  const TensorCopy copy(sub_byte_rows(SubByte::b6x16_p32));
  const std::string store =
      "st.shared.u32 [s+4], 0xC4C3C2C1; fence.proxy.async;" + tensor_store("", "0, 0");
  copy.run(store);
  const Bytes tensor = copy.tensor.download<std::uint8_t>();
  CHECK(part_of(tensor, 2, 5) == Bytes{0, 0x81, 0x30, 0x10, 0});
  CHECK(part_of(tensor, 95, 2) == Bytes{0, 96});
  CHECK(has(TensorCopy(sub_byte_rows(SubByte::b4x16_p64)).fault(store),
            "cannot be used for a store"));
}

TEST_CASE("a swizzle can move 32 or 64 bytes as one") {
  const auto units_of_row = [](SwizzleAtom atom, std::size_t row) {
    TensorMapSpec spec = {nullptr, u8, 2, {128, 8}, {0}, {128, 8}, Swizzle::bytes128};
    spec.atom = atom;
    const Bytes tile = TensorCopy(spec).run(load_box(0, 1024));
    std::string units;
    for (std::size_t unit = 0; unit < 8; ++unit) {
      units += std::to_string(tile[128 * row + 16 * unit] / 16);
    }
    return units;
  };
  CHECK(units_of_row(SwizzleAtom::bytes32, 1) == "23016745");
  CHECK(units_of_row(SwizzleAtom::bytes32, 7) == "67452301");
  CHECK(units_of_row(SwizzleAtom::bytes64, 2) == "01234567");
  CHECK(units_of_row(SwizzleAtom::bytes64, 3) == "45670123");
}

// Lane t addresses row t of `tile`, whose byte c is 16t + c. Lane 6 then stores `r` and `s`.
std::vector<std::uint32_t> after_matrix_move(const std::string& instruction) {
  const std::string body =
      ".reg .b32 row, v<4>; mov.u32 row, tile; mad.lo.u32 row, t, 16, row; and.b32 r, t, 15;"
      "mad.lo.u32 v0, r, 0x10101010, 0x03020100; add.u32 v1, v0, 0x04040404;"
      "add.u32 v2, v0, 0x08080808; add.u32 v3, v0, 0x0C0C0C0C;"
      "st.shared.v4.b32 [row], {v0, v1, v2, v3}; bar.warp.sync -1;" +
      instruction + by_thread(6, "st.v2.u32 [out], {r, s}");
  std::vector<std::uint32_t> words =
      run_body(body, {.threads = 32, .functions = tile_declaration, .target = "sm_100a"});
  words.resize(2);
  return words;
}

TEST_CASE("ldmatrix and stmatrix move matrices of bytes") {
  using Words = std::vector<std::uint32_t>;
  CHECK(after_matrix_move("ldmatrix.sync.aligned.m16n16.x1.trans.shared.b8 {r, s}, [row];") ==
        Words{0xB1A19181, 0xB9A99989});
  CHECK(after_matrix_move("ldmatrix.sync.aligned.m8n16.x2.shared.b8x16.b4x16_p64 {r, s}, [row];") ==
        Words{0x01050104, 0x09050904});
  CHECK(after_matrix_move("ldmatrix.sync.aligned.m8n16.x2.shared.b8x16.b6x16_p32 {r, s}, [row];") ==
        Words{0x06011C16, 0x26091E16});
  // Row 6 gets bytes 0 and 2 of lanes 3, 7, 11 and so on.
  CHECK(after_matrix_move("stmatrix.sync.aligned.m16n8.x1.trans.shared.b8 [row], {v0};"
                          "ld.shared.u32 r, [row]; ld.shared.u32 s, [row+8];") ==
        Words{0xF0B07030, 0xF2B27232});
}

TEST_CASE("st.bulk is a write of whole 64-bit words") {
  const Launch launch = {.target = "sm_100a"};
  check_needs(by_thread(0, "st.bulk.shared::cta [smem], 64, 0"), "bar.sync 0;",
              "ld.shared.u32 r, [smem+60];", "race", launch);
  CHECK(kinds_in("mov.u64 w, 12; st.bulk.shared::cta [smem], w, 0;", launch) == "misaligned");
  CHECK(kinds_in("st.bulk [out], 16, 0;", launch) == "out-of-bounds");
}

TEST_CASE("a lane loads and stores 256 bits") {
  const std::string body =
      ".reg .b64 v<4>; st.global.v8.b32 [out], {1, 2, 3, 4, 5, 6, 7, 8};"
      "ld.global.v4.b64 {v0, v1, v2, v3}, [out]; st.global.v4.b64 [out+32], {v3, v2, v1, v0};";
  CHECK(run_body(body, {.threads = 1, .target = "sm_100a"}) ==
        std::vector<std::uint32_t>{1, 2, 3, 4, 5, 6, 7, 8, 7, 8, 5, 6, 3, 4, 1, 2});
}

TEST_CASE("redux finds the extremum of a warp's floats") {
  const auto reduced = [](const std::string& modifiers) {
    return run_body("sub.s32 r, 3, t; cvt.rn.f32.s32 r, r;" +
                        by_thread(9, "mov.b32 r, 0x7FC00000") + "redux.sync" + modifiers +
                        ".f32 s, r, -1;" + by_thread(9, "st.u32 [out], s"),
                    {.threads = 32, .target = "sm_100a"})[0];
  };
  CHECK(reduced(".max") == encode_float(f32, 3));
  CHECK(reduced(".min") == encode_float(f32, -28));
  CHECK(reduced(".max.abs") == encode_float(f32, 28));
  CHECK(reduced(".min.NaN") == 0x7FFFFFFF);
}

}  // namespace
}  // namespace warpsmith::test
