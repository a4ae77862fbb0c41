#include <random>

#include "harness/harness.hpp"
#include "ptx/ir/constant.hpp"
#include "warpsmith/ptx/views.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::test {
namespace {

using ptx::Kind;
using ptx::Node;

std::string in_kernel(const std::string& statements) {
  return ".version 8.0\n.entry k()\n{\n" + statements + "\n}\n";
}

Node first_statement(const ptx::Module& module) {
  return ptx::kernels(module).at(0).body.first().next();
}

ptx::Constant value_of(const std::string& expression) {
  const ptx::Module module = ptx::parse(in_kernel("mov.b64 d, " + expression + ";"));
  const auto value = ptx::evaluate(ptx::InstructionView(first_statement(module)).operands.at(1));
  REQUIRE(value);
  return value.value_or(ptx::Constant{});
}

TEST_CASE("an instruction that no spec knows parses into its parts") {
  const ptx::Module module =
      ptx::parse(in_kernel("@!%p1 future.op::x.2d %r1|%p2, [map, {x, 4}], -1.5e3, %tid.x;"));
  const ptx::InstructionView view(first_statement(module));
  CHECK(view.guard.text() == "%p1");
  CHECK(view.guard_is_negated);
  CHECK(view.spelling() == "future.op::x.2d");
  REQUIRE(view.operands.size() == 4);
  CHECK(view.operands[0].kind() == Kind::infix);
  CHECK(ptx::items(view.operands[1]).at(1).kind() == Kind::vector);
  CHECK(view.operands[2].last().text() == "1.5e3");
  CHECK(view.operands[3].kind() == Kind::member);
}

TEST_CASE("views give a kernel's parameters and directives") {
  const ptx::Module module = ptx::parse(
      ".entry k(.param .u32 n, .param .align 64 .b8 m[128], .param .u64 .ptr .global .align 4 p)"
      ".reqntid 32, 2 { }");
  const ptx::FunctionView kernel = ptx::kernels(module).at(0);
  CHECK(kernel.parameter_offsets() == std::vector<std::uint64_t>{0, 64, 192, 200});
  CHECK(kernel.parameters.at(2).space == Space::param);
  CHECK(kernel.dimensions(".reqntid") == Dim3{32, 2, 1});
  CHECK(!kernel.dimensions(".maxntid"));
}

TEST_CASE("the parser takes PTX older and newer than the spec") {
  for (const std::string text :
       {".version 1.2\n.target sm_10\n.tex .u32 t;\n.const[1] .b8 bank[4];\n.reg .u32 %ra<17>;\n"
        ".entry k { .param .u32 p; ld.param.u32 %r1, [p+0]; @$p0 bra $Lt_0_1; $Lt_0_1: exit; }\n"
        "@@DWARF .section .debug_info, \"\",@progbits\n@@DWARF .byte 0x2b, 0x00\n",
        ".version 12.3\n.target sm_150a\n.entry k() .new_bound 4 { quantum.flip::x.q64 {a, b}|p, "
        "[c, {d}]; }",
        "#include <x.h>\n#define N(a) \\\n  (a + 1)\n#if N(1)\n.global .u32 x;\n#endif\n"}) {
    const ptx::Module module = ptx::parse(text);
    CHECK(ptx::emit(module) == text);
    CHECK(ptx::format(ptx::parse(ptx::format(module))) == ptx::format(module));
  }
}

TEST_CASE("a carriage return does not end a comment") {
  const ptx::Module module = ptx::parse(in_kernel("// was:\rtrap;\r\nret;"));
  CHECK(ptx::instructions(module.root()).size() == 1);
  CHECK(has(ptx::format(module), "\t// was: trap;\n\tret;"));
  CHECK(!has(ptx::format(module, ptx::Comments::strip), "trap"));
}

TEST_CASE("a string may run over lines") {
  const ptx::Module module = ptx::parse(".file 1 \"a\n.h\"\n");
  CHECK(ptx::find_directive(module.root(), ".file").last().text() == "\"a\n.h\"");
}

TEST_CASE("a prototype with no semicolon ends at the module's next directive") {
  for (const std::string next : {".file 1 \"a\"", ".pragma \"nounroll\";", ".section .a { }", ""}) {
    INFO(next);
    const ptx::Module module = ptx::parse(".extern .func f() .noreturn\n" + next);
    CHECK(module.root().first().last().first().text() == ".noreturn");
  }
}

TEST_CASE("embedded source and metadata keep their text in the canonical layout") {
  const std::string canonical =
      ".nv_intermediate_source_section\n{\n\t.code_block\n\t{\n\t\t.ir_name: \"TileIR\"\n"
      "\t\t.sourceFileName: 1\n\t\t.source_begin\n  # \" /* { .source_end\n .source_end\n\t}\n}\n\n"
      ".metadata_section\n{\n\t.metadata 0 {\"a\", .b32 1}\n}\n";
  CHECK(ptx::format(ptx::parse(canonical), ptx::Comments::strip) == canonical);
  CHECK(has(error_of([] { ptx::parse(".section .a { .source_begin\n}"); }).message,
            "no .source_end"));
}

TEST_CASE("constant expressions follow C's precedence") {
  CHECK(value_of("1 + 2 * 3 - 4").integer() == 3);
  CHECK(value_of("100 / 10 / 5").integer() == 2);
  CHECK(value_of("1 << 4 | 3 & 1").integer() == 17);
  CHECK(value_of("(1 + 2) * -3").integer() == -9);
  CHECK(value_of("010 + 0x10 + 0b10 + WARP_SZ").integer() == 58);
  CHECK(value_of("-1 < 1 ? 5 : 6").integer() == 5);
  CHECK(value_of("-1 < 1U ? 5 : 6").integer() == 6);
  CHECK(value_of("-8 >> 1").integer() == -4);
  CHECK(value_of("(.u64) -8 >> 60").integer() == 15);
  CHECK(value_of(".5 + 2. * 1e1").real() == 20.5);
  CHECK(value_of("-0f3F800000").bits == 0xBF800000);
  CHECK(has(error_of([] { value_of("1 / 0"); }).message, "division by zero"));
  CHECK(has(error_of([] { value_of("99999999999999999999"); }).message, "not a 64-bit number"));
}

TEST_CASE("a syntax error names its line and column") {
  const auto error_in = [](const std::string& text) {
    return to_string(error_of([&] { ptx::parse(text, "a.ptx"); }));
  };
  CHECK(error_in(in_kernel("\tadd.u32 a, , b;")) ==
        "a.ptx:4:13: error: expected an operand, but found ',' [syntax]\n"
        "  \tadd.u32 a, , b;\n"
        "  \t           ^");
  CHECK(has(error_in(in_kernel("mov.u32 a, b\nret;")), "a.ptx:4:13: error: expected ';'"));
  CHECK(has(error_in(".entry k()\n{\nret;\n"), "a.ptx:2:1: error: the file ends before this '{'"));
  CHECK(has(error_in(".version 8.0 /* open"), "a.ptx:1:14: error: this comment has no closing"));
  CHECK(has(error_in(".file 1 \"open\n"), "no closing quote"));
  CHECK(has(error_in(".version"), "found the end of the file"));
  CHECK(has(error_in(".version 8.0\n\xC2\xA0.target sm_80"), "a.ptx:2:1"));
  CHECK(has(error_in(std::string("\xFF\xFE.\0v\0", 6)), "UTF-16"));
}

TEST_CASE("nesting is limited") {
  const auto nested = [](std::size_t depth) {
    return in_kernel(std::string(depth, '{') + std::string(depth, '}'));
  };
  CHECK(ptx::emit(ptx::parse(nested(4000))) == nested(4000));
  CHECK(error_of([&] { ptx::parse(nested(100000)); }).kind == "limit");
  CHECK(error_of([] { ptx::parse(in_kernel("mov a, " + std::string(100000, '('))); }).kind ==
        "limit");
}

TEST_CASE("damaged text is refused or round-trips") {
  const std::string original = read_file(source_path("corpus/oddities/comments_everywhere.ptx")) +
                               read_file(source_path("corpus/oddities/dwarf_sections.ptx"));
  std::mt19937 engine(7);
  int accepted = 0;
  for (int i = 0; i < 5000; ++i) {
    std::string text = original;
    text[engine() % text.size()] = original[engine() % original.size()];
    text.erase(engine() % text.size(), engine() % 3);
    try {
      const ptx::Module module = ptx::parse(text);
      ++accepted;
      REQUIRE(ptx::emit(module) == text);
    } catch (const Error& error) {
      REQUIRE(error.diagnostic().line > 0);
    }
  }
  CHECK(accepted > 500);
  CHECK(accepted < 4500);
}

TEST_CASE("canonical layout depends on the tokens alone") {
  const std::string canonical =
      ".version 8.0\n\n"
      ".visible .entry k(\n\t.param .u64 p\n)\n.maxntid 32, 1\n{\n"
      "\t.reg .b32 %r<4>, x;\n"
      "top:\n"
      "\t@!q ld.global.v2.b32 {%r0, %r1}, [p+-8];\n"
      "\t{\n\t\tmov.u32 x, %tid.x;\n\t}\n"
      "}\n";
  const std::string squeezed =
      ".version 8.0 .visible.entry k( .param.u64 p ) .maxntid 32,1{.reg.b32 %r < 4 >,x ;top "
      ":\r\n\r\n"
      "@ ! q ld .global.v2.b32{ %r0,%r1 },[ p + -8 ];{mov.u32 x,%tid.x;}}";
  CHECK(ptx::format(ptx::parse(squeezed)) == canonical);
  CHECK(ptx::format(ptx::parse(canonical)) == canonical);
}

TEST_CASE("canonical layout keeps comments unless told to strip them") {
  const ptx::Module module =
      ptx::parse(in_kernel("// own line\n  add.u32 a, /* inner */ b, // broken\n c;   // behind"));
  CHECK(has(ptx::format(module),
            "\t// own line\n\tadd.u32 a, /* inner */ b, // broken\n\t\tc; // behind\n}"));
  CHECK(has(ptx::format(module, ptx::Comments::strip), "{\n\tadd.u32 a, b, c;\n}"));
}

}  // namespace
}  // namespace warpsmith::test
