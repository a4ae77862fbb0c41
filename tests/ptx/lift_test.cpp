#include "warpsmith/ptx/lift.hpp"

#include "harness/harness.hpp"
#include "harness/lifted.hpp"
#include "harness/texts.hpp"
#include "warpsmith/ptx/check.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::test {
namespace {

namespace fs = std::filesystem;

std::string lift_body(const std::string& body) {
  return ptx::lift(
      ptx::parse(".version 8.0\n.target sm_80\n.entry _Z5saxpyPf() {\n"
                 ".reg .pred %p<2>;\n.reg .b32 %r<9>;\n" +
                 body + "}\n"));
}

// In a quick run, every sixth file and those with the most kinds of declaration.
bool is_chosen(const fs::path& path, std::size_t index) {
  const std::string name = path.filename().string();
  return is_full_run() || index % 6 == 0 || name.starts_with("print") ||
         name.find("call") != std::string::npos || name.find("initializ") != std::string::npos;
}

TEST_CASE("lifted corpus files compile and give the same machine code") {
  NEEDS_TOOL("ptxas");
  std::vector<fs::path> paths;
  std::vector<std::string> lifted;
  std::size_t index = 0;
  for (const fs::path& path : files_under(source_path("corpus"), ".ptx")) {
    const std::string text = read_file(path);
    INFO(path);
    if (!is_chosen(path, index++)) {
      continue;
    }
    try {
      lifted.push_back(ptx::lift(ptx::parse(text)));
      paths.push_back(path);
    } catch (const Error& error) {
      INFO(error.what());
      CHECK(error.diagnostic().kind == "lift");
      CHECK((path.parent_path().filename() == "oddities" || has(error.what(), "DWARF")));
    }
  }
  REQUIRE(paths.size() >= 40);
  const std::vector<std::string> rebuilt = run_lifted(lifted, "ptx", "emit(module.ir())");
  for (std::size_t i = 0; i < paths.size(); ++i) {
    INFO(paths[i]);
    CHECK((machine_code(rebuilt.at(i)) == machine_code(read_file(paths[i]))));
  }
}

TEST_CASE("lift demangles names and finds ranges") {
  const std::string cpp =
      lift_body("// Four at once.\nld.v4.local.b32 {%r4, %r5, %r6, %r7}, [%r1+16];\n");
  CHECK(has(cpp, "// saxpy(float*)\nvoid build_saxpy(ptx::Builder& k) {\n"));
  CHECK(has(cpp, "const Regs r = k.regs(b32, 8, \"r\");"));
  CHECK(has(cpp, "  // Four at once.\n  k << ptx::ld.local.v4.b32(r.slice(4, 4), mem(r[1], 16));"));
}

TEST_CASE("lift raises ifs and loops") {
  CHECK(has(
      lift_body("@%p0 bra A; trap; bra B; A: exit; B: ret;"),
      "  k.if_(!p[0], [&] {\n    k << ptx::trap();\n  }, [&] {\n    k << ptx::exit();\n  });\n"));
  CHECK(has(lift_body("A: @%p1 bra B; trap; @!%p0 bra A; B: ret;"),
            "  k.do_while([&] {\n    k.break_if(p[1]);\n    k << ptx::trap();\n  }, !p[0]);\n"));
  CHECK(has(lift_body("A: @%p1 bra B; trap; bra A; B: ret;"),
            "  k.while_(!p[1], [&] {\n    k << ptx::trap();\n  });\n"));
}

TEST_CASE("lift leaves a branch that raising would change") {
  CHECK(has(lift_body("@%p0 bra.uni A; trap; A: ret;"), "k.when(p[0]) << ptx::bra.uni(a);"));
  CHECK(has(lift_body("@%p0 bra B; A: trap; B: @%p1 bra A; ret;"), "k.when(p[1]) << ptx::bra(a);"));
}

TEST_CASE("lift keeps an unconditional bra.uni") {
  CHECK(has(lift_body("@%p0 bra A; trap; bra.uni B; A: exit; B: ret;"), "k << ptx::bra.uni(b);"));
  CHECK(has(lift_body("A: @%p1 bra B; trap; bra.uni A; B: ret;"), "k << ptx::bra.uni(a);"));
}

TEST_CASE("lifted code has as many labels as the original") {
  const std::vector<std::string> bodies = {
      "@%p0 bra A; trap; @%p1 bra A; exit; A: ret;",
      "@%p0 bra B; A: @%p1 bra B; trap; @%p0 bra A; B: ret;",
      "A: trap; @%p0 bra A; exit; @%p1 bra A; ret;",
      "A: trap; B: @%p0 bra C; exit; @%p1 bra B; @%p1 bra C; @%p0 bra A; C: ret;",
      "@%p1 bra B; @%p0 bra A; trap; bra B; A: exit; B: ret;"};
  std::vector<std::string> lifted(bodies.size());
  std::ranges::transform(bodies, lifted.begin(), lift_body);
  const std::vector<std::string> rebuilt = run_lifted(lifted, "ptx", "emit(module.ir())");
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    INFO(rebuilt.at(i));
    CHECK(std::ranges::count(rebuilt.at(i), ':') == std::ranges::count(bodies[i], ':'));
  }
}

TEST_CASE("lift takes what check warns of, and variables that are declared and later defined") {
  NEEDS_TOOL("ptxas");
  const std::string text = R"(.version 8.0
.target sm_80
.address_size 64
.extern .global .align 8 .u64 pong[2];
.visible .global .align 8 .u64 ping[2] = {generic(pong), 1};
.visible .global .align 8 .u64 pong[2] = {generic(ping), 2};
.visible .entry k() .maxntid 2048 {
  .reg .b16 %h;
  mov.b16 %h, 0x12345;
  st.global.b16 [pong], %h;
})";
  REQUIRE(ptx::check(text, "k.ptx").size() == 2);
  const std::string cpp = ptx::lift(ptx::parse(text));
  CHECK(has(cpp, ".is_strict = false"));
  CHECK((machine_code(run_lifted({cpp}, "ptx", "emit(module.ir())").at(0)) == machine_code(text)));
}

TEST_CASE("lift takes a version newer than the spec, but not a target") {
  const std::string text = ".version 19.0\n.target sm_90\n.entry k() { ret; }";
  const std::string cpp = ptx::lift(ptx::parse(text));
  CHECK(has(run_lifted({cpp}, "ptx", "emit(module.ir())").at(0), ".version 19.0"));
  CHECK(error_of([&] { ptx::lift(ptx::parse(replaced(text, "sm_90", "sm_190"))); }).kind == "lift");
}

TEST_CASE("lift keeps the order of directives and drops those for debuggers") {
  const std::string cpp =
      ptx::lift(ptx::parse(".version 9.4\n.target sm_90\n.file 1 \"a.ir\"\n.func f() .noreturn "
                           ".abi_preserve 8 .language \"PTX\" {\n"
                           ".loc_intermediate 1 4 5\ntrap;\n}"));
  CHECK(has(
      cpp,
      "  k.directive(\"noreturn\");\n  k.directive(\"abi_preserve\", {8});\n\n  k << ptx::trap"));
}

TEST_CASE("lift refuses a literal argument that the builder would convert") {
  const std::string start =
      ".version 8.0\n.target sm_90\n.extern .func f(.param .b32 a);\n.entry k() { call f, ";
  CHECK(has(ptx::lift(ptx::parse(start + "(0f3F800000); }")), "ptx::list({1.0F})"));
  CHECK(error_of([&] { ptx::lift(ptx::parse(start + "(1.0); }")); }).kind == "lift");
}

TEST_CASE("lift refuses an operand with fields") {
  const Diagnostic refusal = error_of([] {
    ptx::lift(ptx::parse(
        ".version 9.3\n.target sm_100\n.entry k() { .reg .b32 %r; .reg .b64 %rd;\n"
        "fabric.try_get.async.shared::cta.mbarrier::complete_tx::bytes.mbarrier::report::fabric"
        ".relaxed.sys.b128 [%r], [%r, %rd], 16, [%r]; }"));
  });
  CHECK(has(refusal.message, "cannot express a fabric endpoint"));
}

TEST_CASE("lift keeps an unused label only where it parts two instructions") {
  const std::string cpp = lift_body("A: trap; B: C: exit; D:");
  CHECK(has(cpp, "const Label b = k.label(\"b\");"));
  CHECK(cpp.find("k.label(") == cpp.rfind("k.label("));
}

TEST_CASE("lift refuses at the line what it cannot express") {
  const Diagnostic sum = error_of([] { lift_body("\nadd.s32 %r0, %r1, %r2+4;"); });
  CHECK(sum.kind == "lift");
  CHECK(sum.line == 7);
  CHECK(
      has(error_of([] { lift_body("add.s32 %r0, %r1, %r9;"); }).message, "'%r9' is not declared"));
}

}  // namespace
}  // namespace warpsmith::test
