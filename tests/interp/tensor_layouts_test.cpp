// Where each `tcgen05` instruction puts its data. A right GEMM cannot show an error that two
// instructions share, so each is compared alone with positions worked out from the PTX manual.
#include <bit>
#include <cmath>
#include <cstring>

#include "harness/harness.hpp"
#include "interp/tensor_snippets.hpp"

namespace warpsmith::test {
namespace {

constexpr std::uint32_t columns = 64;
constexpr std::uint32_t b_start = 16384;

// A block's shared memory and tensor memory.
struct Memories {
  template <class T>
  void put(std::uint32_t offset, T value) {
    std::memcpy(&shared.at(offset), &value, sizeof value);
  }
  void put_f16(std::uint32_t offset, double value) {
    put(offset, static_cast<std::uint16_t>(encode_float(f16, value)));
  }
  std::uint32_t& cell(std::uint32_t lane, std::uint32_t column) {
    return cells.at(lane).at(column);
  }
  float sum(std::uint32_t lane, std::uint32_t column) {
    return std::bit_cast<float>(cell(lane, column));
  }

  std::array<std::uint8_t, tile_bytes> shared = {};
  std::array<std::array<std::uint32_t, columns>, 128> cells = {};
};

// Fills both memories, runs the body, and reads tensor memory back. It moves one cell at a time
// with the shape 32x32b, in which a thread has its own lane.
std::vector<Memories> run_blocks(const std::vector<Memories>& blocks, const std::string& body,
                                 const CpuOptions& options = {}) {
  const int count = static_cast<int>(blocks.size());
  const std::string text = fmt::format(
      R"(.version 8.8 .target sm_100a .address_size 64 {variables}
.entry k(.param .u64 p) {{
  .reg .b32 t, b, i, r<8>; .reg .b64 base, w, da, db; .reg .pred q;
  ld.param.u64 base, [p]; mov.u32 t, %tid.x; mov.u32 b, %ctaid.x;
  mad.wide.u32 base, b, {bytes}, base;
  {init} {sync} {alloc}
  mul.lo.u32 i, t, 16;
fill:
  mad.wide.u32 w, i, 1, base; ld.global.v4.b32 {{r0, r1, r2, r3}}, [w];
  mov.u32 r4, tile; add.u32 r4, r4, i; st.shared.v4.b32 [r4], {{r0, r1, r2, r3}};
  add.u32 i, i, 2048; setp.lt.u32 q, i, {tile}; @q bra fill;
  fence.proxy.async; bar.sync 0;
  mad.wide.u32 base, t, 4 * {columns}, base; mov.u32 i, 0;
store:
  mad.wide.u32 w, i, 4, base; ld.global.b32 r0, [w+{tile}];
  tcgen05.st.sync.aligned.32x32b.x1.b32 [i], {{r0}};
  add.u32 i, i, 1; setp.lt.u32 q, i, {columns}; @q bra store;
  tcgen05.wait::st.sync.aligned; {sync}
  {body}
  mov.u32 i, 0;
load:
  tcgen05.ld.sync.aligned.32x32b.x1.b32 {{r0}}, [i];
  mad.wide.u32 w, i, 4, base; st.global.b32 [w+{tile}], r0;
  add.u32 i, i, 1; setp.lt.u32 q, i, {columns}; @q bra load;
  {sync} {dealloc}
}})",
      fmt::arg("variables", tensor_variables), fmt::arg("bytes", sizeof(Memories)),
      fmt::arg("init", in_thread(0, "mbarrier.init.shared.b64 [done], 1;")),
      fmt::arg("sync", cluster_sync()), fmt::arg("alloc", in_warp(0, alloc_of(columns, count))),
      fmt::arg("tile", tile_bytes), fmt::arg("columns", columns), fmt::arg("body", body),
      fmt::arg("dealloc", in_warp(0, dealloc_of(columns, count))));
  const Device device = Device::cpu(
      options, {.warn = [](const Diagnostic& warning) { FAIL_CHECK(to_string(warning)); }});
  const Buffer buffer = device.upload(blocks);
  const auto size = static_cast<std::uint32_t>(count);
  device.create_stream().launch(device.load(text, "k.ptx").function("k"),
                                {.grid = {size}, .block = {128}, .cluster = {size}},
                                {buffer.data()});
  return buffer.download<Memories>();
}

// One thread issues the instruction, with the two descriptors in `da` and `db`.
std::string issued(const std::string& instruction, int blocks = 1, Tile a = {},
                   Tile b = {b_start}) {
  return in_block(0,
                  in_thread(0, a.into("da") + b.into("db") + instruction + commit_to(0, blocks))) +
         wait_on(0);
}

Memories run_block(const Memories& block, const std::string& body, const CpuOptions& options = {}) {
  return run_blocks({block}, body, options).at(0);
}

// Each cell holds 100 * lane + column.
Memories numbered() {
  Memories block;
  for (std::uint32_t lane = 0; lane < 128; ++lane) {
    for (std::uint32_t column = 0; column < columns; ++column) {
      block.cell(lane, column) = 100 * lane + column;
    }
  }
  return block;
}

struct Place {
  std::uint32_t thread;
  std::uint32_t index;  // Of the register.
  std::uint32_t lane;
  std::uint32_t column;
};

struct TransferCase {
  std::string shape;
  std::string address;  // With the immediate, if the shape has one.
  std::vector<Place> places;
};

constexpr const char* eight_registers = "{r0, r1, r2, r3, r4, r5, r6, r7}";

// Leaves each thread's registers in its own lane, from column 56 on.
Memories loaded(const std::string& shape, const std::string& address) {
  return run_block(numbered(), fmt::format("tcgen05.ld.sync.aligned.{0}.b32 {1}, {2};"
                                           "tcgen05.st.sync.aligned.32x32b.x8.b32 [56], {1};"
                                           "tcgen05.wait::st.sync.aligned;",
                                           shape, eight_registers, address));
}

// Stores the registers that `numbered` has from column 56 on, plus `added`.
Memories stored(const std::string& shape, const std::string& address, std::uint32_t added = 0) {
  return run_block(
      numbered(),
      fmt::format("tcgen05.ld.sync.aligned.32x32b.x8.b32 {1}, [56]; add.u32 r1, r1, {3};"
                  "tcgen05.st.sync.aligned.{0}.b32 {2}, {1};"
                  "tcgen05.wait::st.sync.aligned;",
                  shape, eight_registers, address, added));
}

TEST_CASE("tcgen05.ld and tcgen05.st give each register its cell", "[tcgen05]") {
  const std::vector<TransferCase> cases = {
      {"32x32b.x8", "[3]", {{0, 0, 0, 3}, {31, 7, 31, 10}, {70, 2, 70, 5}}},
      {"16x32bx2.x8", "[0], 20", {{5, 1, 5, 1}, {16, 0, 0, 20}, {31, 7, 15, 27}, {49, 2, 33, 22}}},
      {"16x64b.x8",
       "[0]",
       {{1, 0, 8, 0}, {2, 0, 0, 1}, {4, 1, 1, 2}, {31, 7, 15, 15}, {97, 3, 104, 6}}},
      {"16x128b.x4", "[0]", {{3, 0, 0, 3}, {4, 1, 9, 0}, {6, 2, 1, 6}, {31, 7, 15, 15}}},
      {"16x256b.x2",
       "[0]",
       {{0, 1, 0, 1}, {1, 0, 0, 2}, {5, 2, 9, 2}, {4, 4, 1, 8}, {31, 7, 15, 15}}},
      // The upper half of each quarter. The lane's higher bits do not count.
      {"16x256b.x2", "[0x100004]", {{0, 0, 16, 4}, {63, 7, 63, 19}}},
      {"32x32b.x8", "[0xA00000]", {{0, 0, 0, 0}, {100, 1, 100, 1}}}};
  for (const TransferCase& transfer : cases) {
    Memories after_load = loaded(transfer.shape, transfer.address);
    Memories after_store = stored(transfer.shape, transfer.address);
    for (const auto [thread, index, lane, column] : transfer.places) {
      INFO(transfer.shape << " " << transfer.address << ", register " << index << " of " << thread);
      CHECK(after_load.cell(thread, 56 + index) == 100 * lane + column);
      CHECK(after_store.cell(lane, column) == 100 * thread + 56 + index);
    }
  }
}

TEST_CASE("a packed register has the low halves of two columns", "[tcgen05]") {
  CHECK(loaded("32x32b.x8.pack::16b", "[2]").cell(5, 57) == (505U << 16U | 504U));
  CHECK(loaded("16x128b.x4.pack::16b", "[0]").cell(6, 58) == (113U << 16U | 112U));
  CHECK(loaded("16x32bx2.x8.pack::16b", "[0], 20").cell(17, 57) == (123U << 16U | 122U));
  Memories unpacked = stored("16x32bx2.x8.unpack::16b", "[0], 20", 9U << 16U);
  CHECK(unpacked.cell(1, 22) == 1757);
  CHECK(unpacked.cell(1, 23) == 9);
}

// Each word of a row holds 1000 * row + its index in the row.
Memories with_numbered_rows() {
  Memories block;
  for (std::uint32_t row = 0; row < 128; ++row) {
    for (std::uint32_t word = 0; word < 8; ++word) {
      block.put(plain_offset(row, 4 * word), 1000 * row + word);
    }
  }
  return block;
}

TEST_CASE("tcgen05.cp puts each row in its lanes", "[tcgen05]") {
  struct Cell {
    std::uint32_t lane;
    std::uint32_t column;
    std::uint32_t value;
  };
  const std::vector<std::pair<std::string, std::vector<Cell>>> cases = {
      {"128x256b [8]", {{1, 8, 1000}, {77, 13, 77005}, {127, 15, 127007}, {77, 16, 0}}},
      {"128x128b [8]", {{77, 11, 77003}, {77, 12, 0}}},
      {"64x128b.warpx2::02_13 [0]", {{5, 1, 5001}, {69, 1, 5001}, {40, 3, 40003}, {104, 3, 40003}}},
      {"64x128b.warpx2::01_23 [0]", {{5, 1, 5001}, {37, 1, 5001}, {72, 3, 40003}, {104, 3, 40003}}},
      {"32x128b.warpx4 [0]", {{9, 2, 9002}, {41, 2, 9002}, {73, 2, 9002}, {105, 2, 9002}}},
      {"4x256b [0x1F0000]", {{31, 7, 7}, {63, 0, 1000}, {127, 5, 3005}, {126, 5, 0}}}};
  for (const auto& [copy, cells] : cases) {
    Memories after =
        run_block(with_numbered_rows(), issued("tcgen05.cp.cta_group::1." + copy + ", da;"));
    for (const auto [lane, column, value] : cells) {
      INFO(copy << ", lane " << lane << ", column " << column);
      CHECK(after.cell(lane, column) == value);
    }
  }
}

TEST_CASE("tcgen05.cp for a pair copies each block's own shared memory", "[tcgen05]") {
  std::vector<Memories> pair(2);
  pair[0].put(plain_offset(3, 4), 11U);
  pair[1].put(plain_offset(3, 4), 22U);
  pair = run_blocks(pair, issued("tcgen05.cp.cta_group::2.128x128b [0], da;", 2));
  CHECK(pair[0].cell(3, 1) == 11);
  CHECK(pair[1].cell(3, 1) == 22);
}

TEST_CASE("tcgen05.cp widens narrow elements to bytes", "[tcgen05]") {
  Memories block;
  block.put(0, std::uint64_t{0xF000'0000'0000'4321});
  block.put(8, 0xFC00'0000U);
  Memories four =
      run_block(block, issued("tcgen05.cp.cta_group::1.128x128b.b8x16.b4x16_p64 [0], da;"));
  CHECK(four.cell(0, 0) == 0x100C'0804);
  CHECK(four.cell(0, 3) == 0x3C00'0000);
  Memories six =
      run_block(block, issued("tcgen05.cp.cta_group::1.128x128b.b8x16.b6x16_p32 [0], da;"));
  CHECK(six.cell(0, 0) == 0x0004'0C21);
  CHECK(six.cell(0, 2) == 0x000F'0000);
  CHECK(six.cell(0, 3) == 0x3F00'0000);
}

TEST_CASE("tcgen05.shift moves eight columns of one quarter by a lane", "[tcgen05]") {
  Memories after = run_block(numbered(), issued("tcgen05.shift.cta_group::1.down [0x200008];"));
  CHECK(after.cell(32, 8) == 3308);
  CHECK(after.cell(62, 15) == 6315);
  CHECK(after.cell(63, 8) == 6308);
  CHECK(after.cell(32, 16) == 3216);
  CHECK(after.cell(31, 8) == 3108);
}

// f16 operands whose product has 100 * m + n + 1 in row m and column n.
std::vector<Memories> with_numbered_product(std::uint32_t blocks, std::uint32_t m,
                                            std::uint32_t n) {
  std::vector<Memories> all(blocks);
  for (std::uint32_t row = 0; row < m; ++row) {
    Memories& block = all[row / (m / blocks)];
    block.put_f16(plain_offset(row % (m / blocks), 0), row);
    block.put_f16(plain_offset(row % (m / blocks), 30), 1);
  }
  for (std::uint32_t column = 0; column < n; ++column) {
    Memories& block = all[column / (n / blocks)];
    block.put_f16(b_start + plain_offset(column % (n / blocks), 0), 100);
    block.put_f16(b_start + plain_offset(column % (n / blocks), 30), column + 1);
  }
  return all;
}

TEST_CASE("tcgen05.mma puts each element of D in its cell", "[tcgen05]") {
  struct Element {
    std::uint32_t m;
    std::uint32_t n;
    std::uint32_t block;
    std::uint32_t lane;
    std::uint32_t column;
  };
  struct Case {
    std::string form;
    std::uint32_t m;
    std::uint32_t address;
    std::vector<Element> elements;
  };
  const std::vector<Case> cases = {
      {"cta_group::1", 128, 0, {{0, 0, 0, 0, 0}, {77, 63, 0, 77, 63}}},
      {"cta_group::1", 64, 0, {{15, 3, 0, 15, 3}, {16, 3, 0, 32, 3}, {63, 40, 0, 111, 40}}},
      {"cta_group::1", 64, 0x100000, {{0, 3, 0, 16, 3}, {63, 40, 0, 127, 40}}},
      {"cta_group::2", 256, 0, {{127, 63, 0, 127, 63}, {128, 0, 1, 0, 0}, {200, 33, 1, 72, 33}}},
      {"cta_group::2",
       128,
       8,
       {{63, 31, 0, 63, 39}, {1, 32, 0, 65, 8}, {64, 2, 1, 0, 10}, {127, 63, 1, 127, 39}}},
      {"ws.cta_group::1", 128, 0, {{77, 63, 0, 77, 63}}},
      {"ws.cta_group::1", 64, 0, {{40, 31, 0, 40, 31}, {40, 33, 0, 104, 1}}},
      {"ws.cta_group::1", 32, 0, {{5, 15, 0, 5, 15}, {5, 16, 0, 37, 0}, {31, 63, 0, 127, 15}}}};
  for (const Case& layout : cases) {
    const int blocks = layout.form.back() - '0';
    std::vector<Memories> after =
        run_blocks(with_numbered_product(blocks, layout.m, 64),
                   issued(fmt::format("tcgen05.mma.{}.kind::f16 [{}], da, db, {}, 0;", layout.form,
                                      layout.address, shape(layout.m, 64) | f32_sums),
                          blocks));
    for (const auto [m, n, block, lane, column] : layout.elements) {
      INFO(layout.form << " with M = " << layout.m << ", row " << m << ", column " << n);
      CHECK(after.at(block).sum(lane, column) == 100 * m + n + 1);
    }
  }
}

std::string mma_of(const std::string& kind, std::uint32_t descriptor, const std::string& rest = "0",
                   const std::string& a = "da") {
  return fmt::format("tcgen05.mma.cta_group::1.kind::{} [0], {}, db, {}, {};", kind, a, descriptor,
                     rest);
}

struct InputType {
  std::string kind;
  std::uint32_t fields;
  std::uint32_t bytes;
  std::uint32_t one;

  void put_one(Memories& block, std::uint32_t offset) const {
    std::memcpy(&block.shared.at(offset), &one, bytes);
  }
};

TEST_CASE("a descriptor finds each element in every swizzle, transposed or not", "[tcgen05]") {
  const InputType byte = {"f8f6f4", inputs(0, 0), 1, 0x38};
  const InputType half = {"f16", inputs(1, 1), 2, 0x3F80};
  const InputType word = {"tf32", inputs(2, 2), 4, 0x3F80'0000};
  struct Case {
    InputType type;
    bool is_transposed;
    Tile tile;
    std::uint32_t line;
    std::uint32_t k;
    std::uint32_t offset;
  };
  const std::vector<Case> cases = {{half, false, {0, 2048, 128, 0}, 43, 9, 2738},
                                   {half, false, {0, 16, 256, 6}, 45, 9, 1442},
                                   {half, false, {0, 16, 512, 4}, 43, 9, 2754},
                                   {half, false, {0, 16, 1024, 2}, 43, 9, 5538},
                                   {half, false, {96, 16, 1024, 2}, 43, 9, 5570},
                                   {word, false, {0, 16, 1024, 2}, 43, 5, 5540},
                                   {half, true, {0, 2048, 128, 0}, 43, 9, 2710},
                                   {half, true, {0, 512, 256, 6}, 43, 13, 1446},
                                   {half, true, {0, 1024, 512, 4}, 43, 11, 1734},
                                   {half, true, {0, 2048, 1024, 2}, 43, 11, 1510},
                                   {byte, true, {0, 1024, 128, 0}, 43, 27, 3387},
                                   {byte, true, {0, 1024, 256, 6}, 43, 29, 1979},
                                   {byte, true, {0, 4096, 1024, 2}, 43, 27, 3483},
                                   {word, true, {0, 1024, 512, 1}, 43, 6, 1900}};
  for (const auto& [type, is_transposed, tile, line, k, offset] : cases) {
    INFO(type.kind << " in mode " << tile.mode << " at offset " << offset);
    // The other operand has ones on its diagonal, so the product is this one or its transpose.
    Memories block;
    type.put_one(block, offset);
    for (std::uint32_t i = 0; i < 32 / type.bytes; ++i) {
      type.put_one(block, b_start + plain_offset(i, i * type.bytes));
    }
    const std::uint32_t fields = shape(128, 64) | f32_sums | type.fields;
    const std::string as_a = mma_of(type.kind, fields | (is_transposed ? transposed_a : 0));
    const std::string as_b = mma_of(type.kind, fields | (is_transposed ? transposed_b : 0));
    CHECK(run_block(block, issued(as_a, 1, tile)).sum(line, k) == 1);
    CHECK(run_block(block, issued(as_b, 1, {b_start}, tile)).sum(k, line) == 1);
  }
}

TEST_CASE("tcgen05.mma reads every type of A from both memories", "[tcgen05]") {
  struct Case {
    std::uint32_t code;
    std::uint32_t shared_byte;
    std::uint16_t shared_bits;
    std::uint32_t container;
    float value;
  };
  // Element 26 of row 70, which is element 10 of the row's second unit.
  const std::vector<Case> cases = {{0, 26, 0xCA, 0xCA, -5},
                                   {1, 26, 0xC6, 0xC6, -6},
                                   {3, 23, 0x3B << 4, 0x3B, -5.5},
                                   {4, 23, 0x3B << 4, 0x3B, -14},
                                   {5, 21, 0xD, 0xD << 2, -3}};
  for (const auto [code, shared_byte, shared_bits, container, value] : cases) {
    INFO("type " << code);
    Memories block;
    block.put(plain_offset(70, shared_byte), shared_bits);
    block.cell(70, 32 + 6) = container << 16U;
    block.put(b_start + plain_offset(3, 26), std::uint8_t{0x40});  // 2 in e4m3.
    const std::uint32_t fields = shape(128, 8) | f32_sums | inputs(code, 0);
    CHECK(run_block(block, issued(mma_of("f8f6f4", fields))).sum(70, 3) == 2 * value);
    CHECK(run_block(block, issued(mma_of("f8f6f4", fields, "0", "[32]"))).sum(70, 3) == 2 * value);
  }
}

TEST_CASE("each half of a pair's lanes has its own copy of A when M is 128", "[tcgen05]") {
  std::vector<Memories> pair = with_numbered_product(2, 128, 32);
  pair[1].cell(5, 32) = 0x4000;   // 2 in f16.
  pair[1].cell(69, 32) = 0x4200;  // 3.
  pair = run_blocks(pair,
                    issued(fmt::format("tcgen05.mma.cta_group::2.kind::f16 [0], [32], db, {}, 0;",
                                       shape(128, 32) | f32_sums),
                           2));
  CHECK(pair[1].sum(5, 0) == 200);
  CHECK(pair[1].sum(69, 0) == 300);
}

TEST_CASE("tcgen05.mma adds, negates, scales and masks as it is told", "[tcgen05]") {
  Memories block = with_numbered_product(1, 128, 8).at(0);
  block.cell(2, 1) = std::bit_cast<std::uint32_t>(64.0F);
  block.cell(35, 1) = std::bit_cast<std::uint32_t>(NAN);
  const auto result = [&](std::uint32_t fields, const std::string& rest) {
    return run_block(block, issued(mma_of("f16", shape(128, 8) | fields, rest)));
  };
  CHECK(result(f32_sums, "0").sum(35, 1) == 3502);
  CHECK(result(f32_sums, "1").sum(2, 1) == 266);
  CHECK(result(f32_sums | 1U << 13U, "1").sum(2, 1) == -138);
  CHECK(result(f32_sums | 3U << 13U, "1").sum(2, 1) == 266);
  CHECK(result(f32_sums, "1, 3").sum(2, 1) == 210);
  Memories masked = result(f32_sums, "{4, 0, 0, 0x80000000}, 0");
  CHECK(masked.sum(2, 1) == 64);
  CHECK(masked.sum(3, 1) == 302);
  CHECK(masked.sum(127, 1) == 0);
  block.cell(2, 1) = 0x5400;  // 64 in f16.
  CHECK(result(0, "1").cell(2, 1) == 0x5C28);
}

TEST_CASE("integer sums wrap or saturate", "[tcgen05]") {
  Memories block;
  block.put(0, std::uint8_t{0xFF});
  block.put(b_start, std::uint8_t{0x02});
  block.cell(0, 0) = 0x7FFF'FFF0;
  const auto result = [&](std::uint32_t fields) {
    return run_block(block, issued(mma_of("i8", shape(128, 8) | s32_sums | fields, "1")))
        .cell(0, 0);
  };
  CHECK(result(inputs(1, 1)) == 0x7FFF'FFEE);
  CHECK(result(inputs(0, 1)) == 0x8000'01EE);
  CHECK(result(inputs(0, 1) | 1U << 3U) == 0x7FFF'FFFF);
}

TEST_CASE("sums of fp8 products keep their low bits on Blackwell", "[tcgen05]") {
  Memories block;
  block.put(0, std::uint8_t{0x38});
  block.put(b_start, std::uint8_t{0x38});
  block.cell(0, 0) = std::bit_cast<std::uint32_t>(1048576.0F);
  CHECK(run_block(block, issued(mma_of("f8f6f4", shape(128, 8) | f32_sums, "1")),
                  {.tensor_core_rounding = true})
            .sum(0, 0) == 1048577);
}

// Every quarter gets the same scales, and all others are `one`.
void fill_scales(Memories& block, std::uint32_t one) {
  for (std::uint32_t lane = 0; lane < 128; ++lane) {
    for (std::uint32_t column = 48; column < columns; ++column) {
      block.cell(lane, column) = one * 0x0101'0101;
    }
  }
}

TEST_CASE("each block of K has its scale in one byte of a cell", "[tcgen05]") {
  struct Case {
    std::string kind;
    std::uint32_t fields;
    std::uint8_t ones;          // A byte of elements that are 1.
    std::uint32_t one;          // A scale of 1.
    std::uint32_t a_cell;       // The scales of row 70.
    std::uint32_t b_cell;       // The scales of column 37.
    std::array<float, 3> sums;  // With A's scales, with B's, and with both.
  };
  const std::uint32_t fp4 = inputs(1, 1);
  const std::vector<Case> cases = {
      {"mxf8f6f4.block_scale",
       ue8m0_scales | 1U << 29U | 3U << 4U,
       0x38,
       127,
       0x8382'8180,
       0x7E7D'7C7B,
       {128, 16, 64}},
      {"mxf4.block_scale",
       fp4 | ue8m0_scales | 2U << 29U,
       0x22,
       127,
       0x8382'8180,
       0x7E7D'7C7B,
       {768, 6, 80}},
      {"mxf4nvf4.block_scale.scale_vec::4X",
       fp4 | ue8m0_scales,
       0x22,
       127,
       0x8382'8180,
       0x7E7D'7C7B,
       {480, 15, 170}},
      {"mxf4nvf4.block_scale.block16", fp4, 0x22, 0x38, 0x4A48'4440, 0x3038'3838, {224, 56, 184}}};
  for (const Case& scaled : cases) {
    INFO(scaled.kind);
    Memories block;
    block.shared.fill(scaled.ones);
    fill_scales(block, scaled.one);
    block.cell(70, 48 + 2) = scaled.a_cell;
    block.cell(5, 56 + 1) = scaled.b_cell;
    block.cell(69, 56 + 1) = scaled.b_cell;
    Memories after = run_block(
        block, issued(mma_of(scaled.kind, shape(128, 40) | scaled.fields, "[48], [56], 0")));
    CHECK(std::array{after.sum(70, 0), after.sum(0, 37), after.sum(70, 37)} == scaled.sums);
    CHECK(after.sum(32, 37) == after.sum(0, 0));  // This quarter's copy of B's scales has ones.
  }
}

TEST_CASE("a pair's scales of B are whole in each block, or split as D is", "[tcgen05]") {
  std::vector<Memories> pair(2);
  for (Memories& block : pair) {
    block.shared.fill(0x38);
    fill_scales(block, 127);
  }
  pair[1].cell(64 + 3, 56) = 128;
  pair[1].cell(64 + 3, 57) = 129;
  pair[1].cell(96 + 4, 48 + 1) = 130;
  const auto result = [&](std::uint32_t m, std::uint32_t n) {
    return run_blocks(pair, issued(fmt::format("tcgen05.mma.cta_group::2.kind::mxf8f6f4.block_"
                                               "scale [0], da, db, {}, [48], [56], 0;",
                                               shape(m, n) | ue8m0_scales),
                                   2))
        .at(1);
  };
  Memories tall = result(256, 48);
  CHECK(tall.sum(64, 3) == 64);
  CHECK(tall.sum(64, 35) == 128);
  Memories split = result(128, 64);
  CHECK(split.sum(64, 3) == 64);    // Row 64 and column 35.
  CHECK(split.sum(100, 0) == 256);  // Row 100 and column 32.
}

}  // namespace
}  // namespace warpsmith::test
