// The parser, the formatter and the expansion of macros.
#include <fmt/core.h>

#include "amdgcn/checking.hpp"
#include "amdgcn/ir/expand.hpp"
#include "amdgcn/ir/read_operands.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::test {
namespace {

using amdgcn::Kind;

// The operand of each instruction that the text expands to.
std::vector<std::int64_t> expanded_values(const std::string& text) {
  std::vector<std::int64_t> values;
  amdgcn::Symbols symbols;
  const auto take = [&](const amdgcn::Place& place) {
    if (place.node.kind() == Kind::instruction) {
      values.push_back(read_instruction(place.node, symbols).operands.at(0).integer);
    }
  };
  amdgcn::expand(std::make_shared<amdgcn::Module>(amdgcn::parse(text)), {}, symbols,
                 {take, [](const Diagnostic& error) { FAIL(to_string(error)); }});
  return values;
}

TEST_CASE("AMDGCN is parsed into statements and operands") {
  const amdgcn::Module module =
      amdgcn::parse("a: op v[n:n+1], -|v2| offset:4*2\n.if x\nb = 1\n.endif");
  const amdgcn::Node instruction = module.root().first().next();
  CHECK(module.root().first().kind() == Kind::label);
  CHECK(instruction.child(Kind::subscript).last().child(Kind::infix).last().text() == "1");
  CHECK(instruction.child(Kind::unary).last().kind() == Kind::absolute);
  CHECK(instruction.child(Kind::modifier).last().kind() == Kind::infix);
  CHECK(instruction.next().child(Kind::body).first().kind() == Kind::assignment);

  const amdgcn::Module metadata =
      amdgcn::parse(".amdgpu_metadata\n  - .name: a b ; c\n.end_amdgpu_metadata");
  const amdgcn::Node entry = metadata.root().first().child(Kind::body).first();
  CHECK(entry.first().next().text() == ".name");
  CHECK(entry.last().text() == "a b");
}

TEST_CASE("AMDGCN is formatted") {
  const amdgcn::Module module = amdgcn::parse(
      "a :   op  v0 ,v[1:2]  sel:[0,1] ;  why\n\n\n.rept 2 \n// twice\nm x/**/y\n.endr");
  CHECK(
      amdgcn::format(module) ==
      "a:\n\top v0, v[1:2] sel:[0,1] ;  why\n\n\t.rept 2\n\t\t// twice\n\t\tm x /**/ y\n\t.endr\n");
  CHECK(amdgcn::format(module, amdgcn::Comments::strip) ==
        "a:\n\top v0, v[1:2] sel:[0,1]\n\t.rept 2\n\t\tm x y\n\t.endr\n");
}

TEST_CASE("a format of printf in metadata has no comment") {
  const std::string text = "\t.amdgpu_metadata\n  - '1:a; b // ''c'''\n\t.end_amdgpu_metadata\n";
  CHECK(amdgcn::format(amdgcn::parse(text), amdgcn::Comments::strip) == text);
}

TEST_CASE("a syntax error in AMDGCN is located") {
  const auto refusal = [](const std::string& text) {
    const Diagnostic error = error_of([&] { amdgcn::parse(text); });
    return fmt::format("{}:{} {}", error.line, error.column, error.message);
  };
  CHECK(refusal("\nop v[0:1\n]") == "2:5 this '[' has no ']' in its statement");
  CHECK(refusal("op v0)") == "1:6 this ')' has no matching opening bracket");
  CHECK(refusal(".macro m\n.if 1\n.endm") == "2:1 this .if has no .endif before the next .endm");
  CHECK(refusal(".endr") == "1:1 this .endr has no matching opening directive");
  CHECK(refusal(".amdgpu_metadata\na: 1") ==
        "1:1 this .amdgpu_metadata has no .end_amdgpu_metadata");
  CHECK(refusal("op /* a") == "1:4 this comment never ends");
  CHECK(refusal(".ascii \"a\n\"") == "1:8 this quote is not closed on its line");
  CHECK(has(refusal("op \xC2\xA0v0"), "1:4 the byte 0xC2"));
  CHECK(has(refusal("op " + std::string(100'000, '(')), "nested over 256 deep"));
}

TEST_CASE("expressions and macros expand as they do in llvm-mc") {
  NEEDS_TOOL("llvm-mc-22");
  std::string whole = R"(
    .irp e, 1+2&2, 1<<2*2, 7/-2+9, -7%4+9, -1>>60, -(3>2), -(3<>3), -(2<=2), 2&&3, 0||0, 8!-2
      s_sleep \e
    .endr
    .irp e, !5, ~-4, 'a', 017, 0b11, 0x1FUL, 5-2-1, 6|1^3
      s_sleep \e
    .endr
    s_sleep max(1, 9, 3) + alignto(5, 4) + or(1, 4)
    late = early + 1
    early = 4
    s_sleep late
    .macro m a, b=7, c:vararg
      s_sleep \a * 10 + \b + \@ + \+
      .ifnb \c
        m \c
      .endif
    .endm
    m 1 2
    m 1 + 2
    m 1 -2 30
    m (1 + 2), , 3, 4, 5
    m b=1, a=2
    .rept 2
      s_sleep \+
    .endr
  )";
  for (const std::string_view test : {"eq", "ne", "ge", "gt", "le", "lt"}) {
    whole += fmt::format(
        ".irp v, -1, 0, 1\n.if{} \\v\ns_sleep 1\n.else\ns_sleep 0\n.endif\n.endr\n", test);
  }
  const CommandResult referee = run_llvm_mc(whole, "gfx942", {});
  INFO(referee.err);
  REQUIRE(referee.status == 0);
  std::vector<std::int64_t> wanted;
  for (const std::string_view line : split(referee.out, '\n')) {
    if (trim(line).starts_with("s_sleep")) {
      wanted.push_back(std::stoll(std::string(trim(line).substr(8)), nullptr, 0));
    }
  }
  CHECK(wanted.size() > 40);
  CHECK(expanded_values(whole) == wanted);
}

TEST_CASE("an error in a macro names its line and its caller") {
  const std::vector<Diagnostic> found = amdgcn::check(
      "\n.macro m r\n s_nop 0\n v_mov_b32 v[\\r], 0\n.endm\nm 1\nm 250+6\n", "k.s", {"gfx942"});
  REQUIRE(found.size() == 1);
  CHECK(to_string(found[0]) ==
        "k.s:4:12: error: there is no v256: they run from v0 to v255 [operand]\n"
        "   v_mov_b32 v[250+6], 0\n"
        "             ^\n"
        "  note: from m at k.s:7");
}

TEST_CASE("what cannot be expanded is explained") {
  const std::string macro = ".macro m a:req\n.endm\n";
  CHECK(has(findings(macro + "m"), "3: the macro m needs its argument 'a'"));
  CHECK(has(findings(macro + "m 1, 2"), "takes only 1 argument"));
  CHECK(has(findings(macro + "m b=1"), "no parameter 'b'"));
  CHECK(has(findings(macro + macro), "already defined"));
  CHECK(has(findings("base = 1\nv_mov_b32 v[bsae], 0"), "did you mean 'base'?"));
  CHECK(has(findings("a = b\nb = a\n.if a\n.endif"), "must have a value here"));
  CHECK(has(findings(".if 1/0\n.endif"), "divides by zero"));
  CHECK(has(findings(".error \"stop\""), "1: stop"));
  CHECK(has(findings(".include \"/dev/zero\""), "there is no file"));
  CHECK(has(findings(".globbl a"), "did you mean '.globl'?"));
  CHECK(has(findings("a:\na:"), "2: 'a' is already defined"));
  CHECK(
      has(findings("done:\ns_branch dnoe"), "no label 'dnoe' to branch to; did you mean 'done'?"));
  CHECK(has(findings("s_nop 0", "gfx1100"), "must be gfx908, gfx90a,"));
  CHECK(has(findings("\xEF\xBB\xBFs_nop 0"), "byte order mark"));
}

TEST_CASE("an expansion with no end meets a limit") {
  CHECK(has(findings(".macro m\nm\nm\n.endm\nm"), "nest over 20 deep [limit]"));
  CHECK(has(findings(".rept 1<<60\n/*" + std::string(4000, ' ') + "*/ a = 1\n.endr"),
            "over 32 MiB [limit]"));
}

}  // namespace
}  // namespace warpsmith::test
