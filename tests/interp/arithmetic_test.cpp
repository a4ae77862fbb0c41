// Per-lane arithmetic that the cases recorded from the card do not cover.
#include <array>
#include <sstream>

#include "harness/building.hpp"

namespace warpsmith::test {
namespace {

// The instructions read a, b and c, and write d. Those have 32 bits; ha to hd are their 16-bit
// counterparts, and la to ld their 64-bit ones. p and q are predicates.
struct Example {
  std::string instructions;
  std::array<std::uint64_t, 3> inputs;
  std::uint64_t expected;
  std::string header = "8.7 .target sm_90a";
};

std::string module_for(const Example& example) {
  std::ostringstream text;
  text << ".version " << example.header
       << " .address_size 64 .entry k(.param .u64 address) {\n"
          ".reg .b16 ha, hb, hc, hd; .reg .b32 a, b, c, d; .reg .b64 la, lb, lc, ld, wide, out;\n"
          ".reg .pred p, q; mov.b16 hd, 0; mov.b32 d, 0; mov.b64 ld, 0;\n";
  for (std::size_t i = 0; i < example.inputs.size(); ++i) {
    const char name = static_cast<char>('a' + i);
    text << "mov.b64 l" << name << ", 0x" << std::hex << example.inputs.at(i) << ";\n";
    text << "cvt.u32.u64 " << name << ", l" << name << ";\n";
    text << "cvt.u16.u64 h" << name << ", l" << name << ";\n";
  }
  text << example.instructions
       << ";\ncvt.u64.u16 wide, hd; or.b64 ld, ld, wide; cvt.u64.u32 wide, d;\n"
          "or.b64 ld, ld, wide; ld.param.u64 out, [address]; st.global.b64 [out], ld;\n}\n";
  return text.str();
}

std::uint64_t result_of(const Example& example) {
  const Device device = Device::cpu();
  const Buffer out = device.upload(std::vector<std::uint64_t>(1));
  device.create_stream().launch(device.load(module_for(example), "k.ptx").function("k"),
                                {.block = {1}}, {out.data()});
  return out.download<std::uint64_t>().front();
}

void check_all(const std::vector<Example>& examples) {
  for (const Example& example : examples) {
    INFO(example.instructions);
    CHECK(result_of(example) == example.expected);
  }
}

TEST_CASE("integer arithmetic of PTX 9.2 and 9.3") {
  const std::string header = "9.3 .target sm_120f";
  check_all({
      {"add.u8x4 d, a, b", {0xFF7F0180, 0x01010180}, 0x00800200, header},
      {"add.sat.s8x4 d, a, b", {0xFF7F0180, 0x01010180}, 0x007F0280, header},
      {"sub.sat.u8x4 d, a, b", {0x0010FF05, 0x01010106}, 0x000FFE00, header},
      {"neg.s8x4 d, a", {0x0001FF80}, 0x00FF0180, header},
      {"min.s8x4 d, a, b", {0x80017F00, 0x7F02FF00}, 0x8001FF00, header},
      {"max.relu.s8x4 d, a, b", {0x80017F00, 0xFF02FF00}, 0x00027F00, header},
      {"add.sat.u16x2 d, a, b", {0xFFFF0001, 0x00020002}, 0xFFFF0003, header},
      {"add.sat.u32 d, a, b", {0xFFFFFFFE, 5}, 0xFFFFFFFF, header},
      {"clmad.lo.u64 ld, la, lb, lc", {0b111, 0b11, 0b1}, 0b1000, header},
      {"clmad.hi.u64 ld, la, lb, lc", {0xC000000000000000, 0b110, 0x10}, 0x12, header},
  });
}

TEST_CASE("integer arithmetic at its edges") {
  check_all({
      {"mul.hi.s32 d, a, b", {0xFFFFFFFF, 2}, 0xFFFFFFFF},
      {"mad.wide.s32 ld, a, b, lc", {0xFFFFFFFF, 2, 0x100000000}, 0xFFFFFFFE},
      {"mad.hi.sat.s32 d, a, b, c", {0x40000000, 8, 0x7FFFFFFE}, 0x7FFFFFFF},
      {"mul24.lo.s32 d, a, b", {0x12FFFFFF, 3}, 0xFFFFFFFD},
      {"mul24.hi.u32 d, a, b", {0xFFFFFF, 0xFFFFFF}, 0xFFFFFE00},
      {"mad24.hi.sat.s32 d, a, b, c", {0x800000, 0x7FFFFF, 0x80000000}, 0x80000000},
      {"div.s32 d, a, b", {0x80000000, 0xFFFFFFFF}, 0x80000000},
      {"rem.s64 ld, la, lb", {0x8000000000000000, 0xFFFFFFFFFFFFFFFF}, 0},
      {"div.u32 d, a, b", {7, 0}, 0xFFFFFFFF},
      {"abs.s16 hd, ha", {0x1FFFE}, 2},
      {"sad.s16 hd, ha, hb, hc", {0xFFFF, 2, 10}, 13},
      {"max.relu.s16x2 d, a, b", {0xFFFF0001, 0xFFFE0005}, 5},
      {"sub.cc.u32 d, a, b; addc.u32 d, c, 0", {5, 3, 10}, 11},
      {"add.u32 a, a, a; add.cc.u32 d, a, b; addc.u32 d, 0, 0", {0x80000000, 1}, 0},
  });
}

TEST_CASE("bit fields and logic") {
  check_all({
      {"bfe.u32 d, a, b, c", {0xABCD1234, 0x118, 16}, 0xAB},
      {"bfe.s32 d, a, b, c", {0xA0, 4, 4}, 0xFFFFFFFA},
      {"bfe.s32 d, a, b, c", {0x80000000, 200, 1}, 0xFFFFFFFF},
      {"bfe.s64 ld, la, b, c", {0xFF, 4, 0}, 0},
      {"bfi.b32 d, a, b, c, 8", {0xFF, 1, 28}, 0xF0000001},
      {"bfi.b64 ld, la, lb, c, 64", {0xFF, 1, 64}, 1},
      {"szext.wrap.s32 d, a, b", {0x1F8, 36}, 0xFFFFFFF8},
      {"szext.clamp.u32 d, a, b", {0x800001F8, 36}, 0x800001F8},
      {"bmsk.wrap.b32 d, a, b", {33, 2}, 6},
      {"bmsk.clamp.b32 d, a, b", {28, 40}, 0xF0000000},
      {"fns.b32 d, a, b, c", {0xAAAAAAAA, 2, 0xFFFFFFFF}, 1},
      {"lop3.b32 d, a, b, c, 0x1E", {0xF0, 0xCC, 0xAA}, 0x1E},
      {"lop3.and.b32 _|p, a, b, c, 0x80, 1; selp.b32 d, 5, 6, p", {3, 6, 2}, 5},
      {"lop3.or.b32 d|p, a, b, c, 0x80, 0; selp.b32 d, 5, 6, p", {1, 6, 2}, 6},
      {"prmt.b32 d, a, b, c", {0x33221180, 0x77665544, 0x7184}, 0x7711FF44},
      {"prmt.b32.f4e d, a, b, c", {0x33221100, 0x77665544, 1}, 0x44332211},
      {"prmt.b32.b4e d, a, b, c", {0x33221100, 0x77665544, 1}, 0x66770011},
      {"prmt.b32.rc8 d, a, b, c", {0x33221100, 0x77665544, 6}, 0x22222222},
      {"prmt.b32.ecl d, a, b, c", {0x33221100, 0x77665544, 1}, 0x33221111},
      {"prmt.b32.ecr d, a, b, c", {0x33221100, 0x77665544, 2}, 0x22221100},
      {"prmt.b32.rc16 d, a, b, c", {0x33221100, 0x77665544, 1}, 0x33223322},
  });
}

TEST_CASE("comparisons and selections") {
  check_all({
      {"set.lt.f32.s32 d, a, b", {0xFFFFFFFF, 0}, 0x3F800000},
      {"set.gtu.bf16.f64 hd, la, lb", {0x7FF8000000000000, 0}, 0x3F80},
      {"set.eq.ftz.u32.f16 d, ha, hb", {1, 0x8000}, 0xFFFFFFFF},
      {"setp.eq.u32 p, a, a; set.lt.xor.s32.u32 d, a, b, !p", {1, 2}, 0xFFFFFFFF},
      {"setp.lt.or.s16 p|q, ha, hb, 0; selp.b32 d, 5, 6, q", {0x8000, 0}, 6},
      {"slct.b32.s32 d, a, b, c", {5, 6, 0x80000000}, 6},
      {"slct.ftz.b32.f32 d, a, b, c", {5, 6, 0x80000001}, 5},
      {"slct.b32.f32 d, a, b, c", {5, 6, 0x7FC00000}, 6},
      {"testp.infinite.f32 p, a; selp.b32 d, 5, 6, p", {0xFF800000}, 5},
      {"testp.notanumber.f32 p, a; selp.b32 d, 5, 6, p", {0xFF800001}, 5},
      {"min.f32 d, a, b", {0, 0x80000000}, 0x80000000},
      {"max.NaN.f32 d, a, b", {0xFFC00000, 0}, 0x7FFFFFFF},
      {"max.xorsign.abs.f32 d, a, b", {0x40000000, 0xBF800000}, 0xC0000000},
  });
}

TEST_CASE("float arithmetic rounds once") {
  check_all({
      {"add.rp.f64 ld, la, lb", {0x3FF0000000000000, 1}, 0x3FF0000000000001},
      {"mul.f64 ld, la, lb", {0x7FF0000000000000, 0}, 0xFFF8000000000000},
      {"neg.ftz.f32 d, a", {1}, 0x80000000},
      {"copysign.f32 d, a, b", {0x80000000, 0x7FC00001}, 0xFFC00001},
      {"cos.approx.f32 d, a", {0}, 0x3F800000},
      {"lg2.approx.f32 d, a", {0x41000000}, 0x40400000},
      {"div.approx.f32 d, a, b", {0x7F000000, 0xFF000000}, 0x80000000},
      // The product is a tie, which an addend far below a double's precision breaks.
      {"fma.rn.bf16 hd, ha, hb, hc", {0x3FC0, 0x3F81, 0x8001}, 0x3FC1},
      {"fma.rn.oob.f16x2 d, a, b, c", {0x7FF73C00, 0x3C003C00, 0x3C003C00}, 0x4000},
      {"abs.bf16x2 d, a", {0xFFC1BF80}, 0x7FFF3F80},
      {"ex2.approx.f16x2 d, a", {0xFC004000}, 0x4400},
  });
}

TEST_CASE("conversions") {
  check_all({
      {"cvt.rz.f16.f32 hd, a", {0x47800000}, 0x7BFF},
      {"cvt.rm.bf16.f32 hd, a", {0x80000001}, 0x8001},
      {"cvt.rm.ftz.bf16.f32 hd, a", {0x80000001}, 0x8000},
      {"cvt.rn.satfinite.f16x2.f32 d, a, b", {0xFF800000, 0x7FC00000}, 0xFBFF7FFF},
      {"cvt.rz.relu.bf16x2.f32 d, a, b", {0x3F80FFFF, 0xBF800000}, 0x3F800000},
      {"cvt.rn.f16x2.e4m3x2 d, ha", {0x7E81}, 0x5F009800},
      {"cvt.rn.f16x2.e4m3x2 d, ha", {0xFF78}, 0x7FFF5C00},
      {"cvt.rn.relu.f16x2.e5m2x2 d, ha", {0x7CBC}, 0x7C000000},
      {"cvt.rpi.bf16.bf16 hd, ha", {0x3F81}, 0x4000},
      {"cvt.rn.bf16.u64 hd, la", {0x8080000000000001}, 0x5F01},
      {"cvt.f64.f32 ld, a", {0xFF800001}, 0xFFF8000020000000},
      {"cvt.pack.sat.s2.s32.b32 d, a, b, c", {5, 0xFFFFFFF0, 0xF0000003}, 0x36},
  });
}

TEST_CASE("video instructions") {
  check_all({
      {"vadd.s32.s32.u32 d, a.b1, b.h1", {0xFF00, 0xFFFF0000}, 0xFFFE},
      {"vsub.s32.s32.s32.sat d, a, b", {0x80000000, 1}, 0x80000000},
      {"vadd.u32.u32.u32.sat d.b1, a, b, c", {200, 100, 0x11223344}, 0x1122FF44},
      {"vabsdiff.u32.u32.u32.add d, a, b, c", {3, 10, 100}, 107},
      {"vmin.s32.s32.s32.max d, a, b, c", {0xFFFFFFFB, 1, 0xFFFFFFFE}, 0xFFFFFFFE},
      {"vshl.u32.u32.u32.sat.clamp d, a, b", {1, 40}, 0xFFFFFFFF},
      {"vshr.s32.s32.u32.wrap d, a, b", {0x80000000, 33}, 0xC0000000},
      {"vmad.s32.s32.s32 d, -a.b0, b, c", {3, 4, 2}, 0xFFFFFFF6},
      {"vmad.u32.u32.u32.po.shr7 d, a, b, c", {16, 16, 127}, 3},
      {"vset.s32.u32.lt.add d, a, b, c", {0xFFFFFFFF, 0, 7}, 8},
      {"vadd2.s32.s32.s32.sat d, a, b, c", {0x7FFF8000, 0x1FFFF}, 0x7FFF8000},
      {"vavrg2.s32.s32.s32 d, a, b, c", {0xFFFF0001, 0xFFFE0002}, 0xFFFE0002},
      {"vsub2.u32.u32.u32 d.h1, a.h21, b.h00, c", {0x50002, 9, 0xAAAABBBB}, 0x7BBBB},
      {"vabsdiff4.u32.u32.u32.add d, a, b, c", {0x01020304, 0x04030201, 100}, 108},
      {"vset4.u32.u32.gt d.b20, a, b, c", {0x01020304, 0x04030201, 0xAABBCCDD}, 0xAA00CC01},
  });
}

constexpr const char* blackwell = "9.2 .target sm_100a";

TEST_CASE("each half of an f32x2 is rounded and flushed on its own") {
  check_all({
      {"add.f32x2 ld, la, lb",
       {0x3F800000'40000000, 0x40400000'C0000000},
       0x40800000'00000000,
       blackwell},
      {"sub.rm.f32x2 ld, la, lb",
       {0x3F800000'3F800000, 0x3F800000'00000001},
       0x80000000'3F7FFFFF,
       blackwell},
      {"mul.f32x2 ld, la, lb",
       {0x00800000'7F800000, 0x3F000000'00000000},
       0x00400000'7FFFFFFF,
       blackwell},
      {"mul.ftz.f32x2 ld, la, lb",
       {0x00800000'80000001, 0x3F000000'7F000000},
       0x80000000,
       blackwell},
      {"fma.rn.f32x2 ld, la, lb, lc",
       {0x3F800001'40000000, 0x3F800001'40400000, 0xBF800002'3F800000},
       0x28800000'40E00000,
       blackwell},
  });
}

TEST_CASE("mixed precision, and the extremum of three") {
  check_all({
      {"add.f32.f16 d, ha, b", {0x3C00, 0x34000000}, 0x3F800001, blackwell},
      {"sub.rz.f32.bf16 d, ha, b", {0x3F80, 1}, 0x3F7FFFFF, blackwell},
      {"fma.rn.f32.bf16 d, ha, hb, c", {0x4000, 0x4040, 0x3F800000}, 0x40E00000, blackwell},
      {"fma.rn.sat.f32.f16 d, ha, hb, c", {0x4000, 0x4000, 0}, 0x3F800000, blackwell},
      {"min.f32 d, a, b, c", {0x7FC00000, 0x7FC00000, 0x3F800000}, 0x3F800000, blackwell},
      {"min.NaN.f32 d, a, b, c", {0x7FC00000, 0, 0x3F800000}, 0x7FFFFFFF, blackwell},
      {"max.abs.f32 d, a, b, c", {0x3F800000, 0, 0xC0000000}, 0x40000000, blackwell},
  });
}

TEST_CASE("conversions of fp4, fp6 and ue8m0") {
  const std::string byte = ".reg .b8 x; cvt.u8.u16 x, ha;";
  check_all({
      // 2.5 and -0.75 are ties, and a NaN becomes the greatest number.
      {byte + "cvt.rn.satfinite.e2m1x2.f32 x, a, b; cvt.u16.u8 hd, x",
       {0x40200000, 0xBF400000},
       0x4A,
       blackwell},
      {byte + "cvt.rn.satfinite.e2m1x2.f16x2 x, a; cvt.u16.u8 hd, x",
       {0xFE00FC00},
       0x7F,
       blackwell},
      {byte + "cvt.rn.f16x2.e2m1x2 d, x", {0x79}, 0x4600B800, blackwell},
      {"cvt.rn.satfinite.e2m3x2.f32 hd, a, b", {0xC1000000, 0x3E000000}, 0x3F01, blackwell},
      {"cvt.rn.satfinite.relu.e3m2x2.bf16x2 hd, a", {0xBF8041D0}, 0x001E, blackwell},
      {"cvt.rn.f16x2.e3m2x2 d, ha", {0x1F21}, 0x4F00AC00, blackwell},
      {"cvt.rn.scaled::n2::ue8m0.bf16x2.e2m3x2 d, ha, hb", {0x0808, 0x8000}, 0x40000040, blackwell},
      {"cvt.rz.ue8m0x2.f32 hd, a, b", {0xBFFFFFFF, 0x7F800000}, 0x7FFF, blackwell},
      {"cvt.rp.ue8m0x2.f32 hd, a, b", {0x3F800001, 0x00400000}, 0x8000, blackwell},
      {"cvt.rp.satfinite.ue8m0x2.bf16x2 hd, a", {0x7F010041}, 0xFE01, blackwell},
      {"cvt.rz.satfinite.ue8m0x2.f32 hd, a, b", {0x7FC00000, 0}, 0xFF00, blackwell},
      {"cvt.rn.bf16x2.ue8m0x2 d, ha", {0xFF00}, 0x7FFF0040, blackwell},
      {"cvt.rn.satfinite.tf32.f32 d, a", {0xFF800000}, 0xFF7FE000, blackwell},
  });
}

TEST_CASE("stochastic rounding goes up when the random bits carry") {
  check_all({
      {"cvt.rs.bf16x2.f32 d, a, b, c", {0x3F804000, 0xBF804000, 0xBFFFC000}, 0x3F80BF81, blackwell},
      {"cvt.rs.f16x2.f32 d, a, b, c", {0x3F800001, 0x3F800000, 0x1FFF1FFF}, 0x3C013C00, blackwell},
      {"cvt.rs.f16x2.f32 d, a, b, c", {0x47800000, 0x477FF000, 0}, 0x7C007BFF, blackwell},
      {"cvt.rs.relu.satfinite.f16x2.f32 d, a, b, c",
       {0x47800000, 0xBF801000, 0x1FFF},
       0x7BFF0000,
       blackwell},
  });
}

}  // namespace
}  // namespace warpsmith::test
