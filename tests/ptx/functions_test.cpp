// Device functions, calls, variables, vector registers and scopes, from the builder.
#include "harness/building.hpp"
#include "warpsmith/ptx/check.hpp"

namespace warpsmith::test {
namespace {

using ptx::Builder;

std::string checked_text(const ptx::ModuleBuilder& module) {
  std::string text = ptx::emit(module.ir());
  INFO(text);
  CHECK(ptx::check(module.ir()).empty());
  if (has_tool("ptxas")) {
    CHECK(assemble(text, "sm_90", {"-c"}).is_accepted);
  }
  return text;
}

void unary_heading(Builder& k) {
  k.reg_result(f64, "result");
  k.reg_param(f64, "x");
}

TEST_CASE("functions are declared and defined and called") {
  ptx::ModuleBuilder module("sm_90", {.line_info = false});
  const ptx::Function halve =
      module.declare_function("halve", unary_heading, ptx::Linkage::internal);
  module.kernel("caller", [&](Builder& k) {
    const Reg d = k.reg(f64, "d");
    const Reg pointer = k.reg(u64, "pointer");
    k << ptx::call(ptx::list({d}), halve, ptx::list({1.0}));
    k << ptx::mov.u64(pointer, halve);
    k << ptx::call(ptx::list({d}), pointer, ptx::list({d}), k.prototype(unary_heading));
    CHECK(has(error_of([&] { k << ptx::call(halve); }).message, "the callee has 1 result"));
    CHECK(
        has(error_of([&] { k << ptx::call(ptx::list({d}), halve, ptx::list({pointer})); }).message,
            "argument 1 of the call must be f64"));
  });
  CHECK(has(error_of([&] { module.function("halve", [](Builder&) {}); }).message,
            "different parameters"));
  module.function("halve", [](Builder& k) {
    const Reg result = k.reg_result(f64, "result");
    k.set(result, k.reg_param(f64, "x") * 0.5);
  });
  const std::string text = checked_text(module);
  CHECK(has(text, "call (%d), halve, (0d3FF0000000000000);"));
  CHECK(has(text, ".func (.reg .f64 %result) halve(\n\t.reg .f64 %x\n)\n{"));
}

TEST_CASE("variables take numbers and strings and addresses") {
  ptx::ModuleBuilder module("sm_90");
  const Variable taps = module.variable(
      Space::constant, {.type = f32, .name = "taps", .count = 4, .values = {0.5, 2.0F}});
  module.variable(Space::global, {.name = "word", .count = 0, .values = ptx::c_string("a\"\n")});
  module.variable(Space::global,
                  {.type = u64, .name = "second", .values = {ptx::generic(taps.at(4))}});
  const std::string text = checked_text(module);
  CHECK(has(text, ".const .f32 taps[4] = {0f3F000000, 0f40000000};"));
  CHECK(has(text, ".global .b8 word[4] = {97, 34, 10, 0};"));
  CHECK(has(text, ".global .u64 second = generic(taps)+4;"));

  const auto refusal = [&](Space space, const ptx::Declaration& declaration) {
    return error_of([&] { module.variable(space, declaration); }).message;
  };
  CHECK(has(refusal(Space::shared, {.name = "a", .values = {1}}), "only a .global or .const"));
  CHECK(has(refusal(Space::global, {.name = "a", .count = 1, .values = {1, 2}}), "has 2 values"));
  CHECK(has(refusal(Space::global, {.name = "a", .values = {256}}), "does not fit"));
  CHECK(has(refusal(Space::global, {.name = "taps"}), "already has"));
  CHECK(ptx::emit(module.ir()) == text);
}

TEST_CASE("vector registers and parts and textures are operands") {
  ptx::ModuleBuilder module("sm_90", {.line_info = false});
  const Variable image = module.opaque(ptx::Opaque::texref, "image");
  module.kernel("k", [&](Builder& k) {
    const Regs v = k.vector_reg(f32, 4, "v");
    const Reg r = k.reg(u32, "r");
    k << ptx::tex._2d.v4.f32.f32(v, ptx::tensor(image, {v[0], v[1]}), {0, 1});
    k << ptx::vmad.s32.s32.s32(r, ptx::minus(r, "b1"), ptx::part(r, "h0"), r);
  });
  const std::string text = checked_text(module);
  CHECK(has(text, "tex.2d.v4.f32.f32 %v, [image, {%v.x, %v.y}], {0, 1};"));
  CHECK(has(text, "vmad.s32.s32.s32 %r, -%r.b1, %r.h0, %r;"));
}

TEST_CASE("what a scope declares ends with it") {
  CHECK(has(build_text([](Builder& k) { k.scope([&] { k.set(k.reg(u32, "t"), 1); }); }),
            "\t{\n\t\t.reg .u32 %t;\n\t\tmov.u32 %t, 1;\n\t}\n"));
  CHECK(has(build_error([](Builder& k) {
              Reg inner;
              k.scope([&] { inner = k.reg(u32, "t"); });
              k.set(inner, 1);
            }).message,
            "a scope that has ended"));
  CHECK(has(build_error([](Builder& k) {
              const Label inside = k.label();
              k << ptx::bra(inside);
              k.scope([&] { k.bind(inside); });
            }).message,
            "inside another scope"));
}

TEST_CASE("no text that is given to the builder can add a statement") {
  const std::string_view hostile = "x\";\ntrap;//";
  ptx::ModuleBuilder module("sm_90");
  CHECK(error_of([&] { module.pragma(hostile); }).kind == "name");
  CHECK(error_of([&] { module.variable(Space::global, {.name = hostile}); }).kind == "name");
  CHECK(error_of([&] { module.opaque(ptx::Opaque::texref, hostile); }).kind == "name");
  CHECK(error_of([&] { module.function(hostile, [](Builder&) {}); }).kind == "name");
  CHECK(build_error([&](Builder& k) { k.pragma(hostile); }).kind == "name");
  CHECK(build_error([&](Builder& k) { k.directive(hostile); }).kind == "name");
  CHECK(build_error([&](Builder& k) { k.vector_reg(f32, 2, hostile); }).kind == "name");
  CHECK(build_error([&](Builder& k) {
          k << ptx::mov.u32(k.reg(u32), Builtin{"%tid.x; trap", u32});
        }).kind == "operand");
  CHECK(build_error([&](Builder& k) {
          k << ptx::vadd.u32.u32.u32(k.reg(u32), ptx::part(k.reg(u32), hostile), 1);
        }).kind == "operand");
}

}  // namespace
}  // namespace warpsmith::test
