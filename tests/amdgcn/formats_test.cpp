// No operand's bits are read as another kind of number unless the author says so.
#include "amdgcn/checking.hpp"
#include "warpsmith/amdgcn/builder.hpp"
#include "warpsmith/amdgcn/lift.hpp"

namespace warpsmith::test {
namespace {

using namespace amdgcn;

// Makes operands in new registers.
struct Operands {
  Gprs raw(int count = 1) const { return k.vgprs(count); }
  Regs typed(Type type, int count = 1) const { return k.typed(type, raw(count)); }

  Builder& k;
};

using Make = Call (*)(Operands);

// Empty if the call is accepted.
std::string refusal(Make make) {
  try {
    ModuleBuilder("gfx942", {.inserts_waits = true}).kernel("k", [&](Builder& k) {
      k << make({k}) << s_endpgm();
    });
  } catch (const Error& error) {
    return error.diagnostic().message;
  }
  return "";
}

TEST_CASE("the AMDGCN builder refuses a number or a value of another kind") {
  const std::vector<std::pair<Make, std::string>> cases = {
      {[](Operands o) { return v_mul_f32(o.raw(), 2, o.raw()); },
       "operand 2 of v_mul_f32 is read as f32, but is an integer"},
      {[](Operands o) { return v_add_f32(o.raw(), 1000, o.raw()); }, "but is an integer"},
      {[](Operands o) { return v_fma_f64(o.raw(2), o.raw(2), o.raw(2), -1); }, "operand 4"},
      {[](Operands o) { return v_pk_add_f16(o.raw(), o.raw(), 1); }, "read as f16"},
      {[](Operands o) { return v_cmp_lt_f32(vcc, 8, o.raw()); }, "but is an integer"},
      {[](Operands o) { return v_add_u32(o.raw(), 1.0, o.raw()); }, "but is a real number"},
      {[](Operands o) { return v_cvt_f32_i32(o.raw(), 2.0); }, "but is a real number"},
      {[](Operands o) { return v_ldexp_f32(o.raw(), o.raw(), 2.0); }, "operand 3"},
      {[](Operands o) { return v_cvt_f32_f16(o.raw(), o.typed(bf16)); }, "f16, but is bf16"},
      {[](Operands o) { return v_mul_f32(o.raw(), o.typed(u32), o.raw()); }, "f32, but is u32"},
      {[](Operands o) { return v_add_f32(o.typed(s32), o.raw(), o.raw()); }, "operand 1"},
      {[](Operands o) { return v_add_u32(o.raw(), o.typed(f32), o.raw()); }, "but is f32"},
      {[](Operands o) { return ds_add_f32(o.typed(u32), o.typed(u32)); }, "operand 2"},
      {[](Operands o) {
         return v_mfma_f32_16x16x16_f16(o.raw(4), o.typed(bf16x2, 2), o.raw(2), 0);
       },
       "but is bf16x2"}};
  for (const auto& [make, message] : cases) {
    CHECK(has(refusal(make), message));
  }
}

TEST_CASE("the AMDGCN builder takes bits where they are plainly meant") {
  const std::vector<Make> cases = {
      [](Operands o) { return v_mul_f32(o.raw(), 0x3FB8AA3B, o.raw()); },
      [](Operands o) { return v_max_f32(o.raw(), 0, o.raw()); },
      [](Operands o) { return v_mul_f32(o.raw(), as_bits(2), o.raw()); },
      [](Operands o) { return v_add_u32(o.raw(), as_bits(o.typed(f32)), o.raw()); },
      [](Operands o) { return v_cndmask_b32(o.typed(u32), 1, o.typed(u32), vcc); },
      [](Operands o) { return v_mov_b32(o.typed(f32), 1.0); },
      [](Operands o) { return v_ldexp_f32(o.typed(f32), o.typed(f32), 3); },
      [](Operands o) { return v_cmp_class_f32(vcc, o.typed(f32), o.typed(u32)); },
      [](Operands o) { return v_cvt_f32_u32(o.typed(f32), o.typed(u32)); },
      [](Operands o) { return v_max3_f32(o.typed(f32), o.typed(f32), 1.0, o.raw()); },
      [](Operands o) { return v_pk_add_f16(o.typed(u32), o.typed(f16x2), o.typed(u32)); },
      [](Operands o) { return v_dot2_f32_f16(o.typed(f32), o.typed(f16x2), o.raw(), 1.0); }};
  for (const Make make : cases) {
    CHECK(refusal(make).empty());
  }
}

TEST_CASE("check warns of an integer in a float's place, and lift keeps its bits") {
  const std::string text = "v_mul_f32 v0, 2, v0\nv_add_u32 v1, 2.0, v1\n";
  const std::vector<Diagnostic> found = check(text, "k.s", {"gfx942"});
  REQUIRE(found.size() == 1);
  CHECK(found[0].severity == Severity::warning);
  CHECK(has(found[0].message, "write 2.0 for the number"));
  const std::string code = lift(parse(text, "k.s"), {.target = "gfx942"});
  CHECK(has(code, "as_bits(2)"));
  CHECK(has(code, "as_bits(2.0)"));
}

}  // namespace
}  // namespace warpsmith::test
