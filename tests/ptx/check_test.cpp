#include "warpsmith/ptx/check.hpp"

#include "harness/harness.hpp"
#include "support/encoding.hpp"
#include "sweep/sweep.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::test {
namespace {

std::string header() {
  return ".version 9.0\n.target sm_90\n.address_size 64\n";
}

std::string kernel(const std::string& body) {
  return ".visible .entry k(.param .u64 p) { .reg .b32 %r<4>; .reg .b64 %rd<4>; .reg .pred %p;\n" +
         body + "\n}\n";
}

bool has_error(const std::string& text) {
  return std::ranges::count(ptx::check(text, "test"), Severity::error, &Diagnostic::severity) > 0;
}

Diagnostic only_diagnostic(const std::string& text) {
  const std::vector<Diagnostic> found = ptx::check(text, "test");
  INFO(text);
  REQUIRE(found.size() == 1);
  return found[0];
}

TEST_CASE("check agrees with the recorded verdicts of ptxas") {
  const std::string table = read_file(source_path("tests/data/verdicts/ptxas-13.0.tsv"));
  std::vector<std::string> differing;
  std::size_t rows = 0;
  for (const std::string_view row : split(table, '\n')) {
    const std::vector<std::string_view> columns = split(row, '\t');
    if (columns.size() < 4 || columns[0] == "version") {
      continue;
    }
    const ptx::Dialect dialect = {Target(columns[1]), {columns[0][0] - '0', columns[0][2] - '0'}};
    if (has_error(sweep::module_text(std::string(columns[3]), dialect)) !=
        (columns[2] == "reject")) {
      differing.emplace_back(row.substr(0, 250));
    }
    ++rows;
  }
  INFO(join(differing, "\n"));
  CHECK(rows == 1813);
  CHECK(differing.empty());
}

// Each row is a verdict, then the rest of a module, in which `K{` opens a kernel.
TEST_CASE("check agrees with ptxas on declarations and scopes and bounds") {
  const std::string table = read_file(source_path("tests/data/verdicts/modules.tsv"));
  for (std::string_view row : split(trim(table), '\n')) {
    std::string text(cut(row, "\t"));
    if (const std::size_t at = text.find("K{"); at != std::string::npos) {
      text.replace(at, 2, kernel("").substr(0, kernel("").find('\n')));
    }
    INFO(text);
    CHECK(has_error(header() + text) == (row == "reject"));
    if (is_full_run() && has_tool("ptxas")) {
      CHECK(assemble(header() + text + "\n", "sm_90", {"-c"}).is_accepted == (row == "accept"));
    }
  }
}

TEST_CASE("check reports every error in order with a suggestion") {
  const std::vector<Diagnostic> found = ptx::check(header() + kernel("ad.u32 %r0, %r1, 1;\n"
                                                                     "ld.globl.u32 %r0, [%rd0];\n"
                                                                     "mov.u32 %r0 %r1;\n"
                                                                     "mov.u32 %r0, %tdi.x;\n"
                                                                     "mov.u32 %r4, 1;\n"
                                                                     "bra dnoe; done: ret;"),
                                                   "test");
  const std::vector<std::string> wanted = {"did you mean 'add'?", "did you mean '.global'?",
                                           "expected ';'",        "did you mean '%tid'?",
                                           "did you mean '%r3'?", "did you mean 'done'?"};
  REQUIRE(found.size() == wanted.size());
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    CHECK(has(found[i].message, wanted[i]));
    CHECK(found[i].line == 5 + static_cast<int>(i));
  }
}

TEST_CASE("check points at the operand and names the rule") {
  const Diagnostic operand = only_diagnostic(header() + kernel("add.u32 %r0, %rd1, 1;"));
  CHECK(operand.column == 14);
  CHECK(has(operand.message, "operand 2 (a) of 'add.u32' must be a u32 register"));
  CHECK(only_diagnostic(header() + kernel("ld.shared.L2::64B.u32 %r0, [%r1];")).message ==
        "in 'ld.shared.L2::64B.u32', .L2::64B does not go with .shared");
  CHECK(
      has(only_diagnostic(header() + kernel("wgmma.fence.sync.aligned;")).message, "needs sm_90a"));
  CHECK(has(only_diagnostic(header() + kernel("vote.all.pred %p, %p;")).message,
            "removed in PTX 6.4"));
}

TEST_CASE("what ptxas only tolerates is a warning") {
  for (const std::string slip :
       {"add.s32 %r0, %r1, 0x100000000;", "add.s32 %r0, %r1, %r2+4;",
        "add.sat.sat.s32 %r0, %r1, 1;", "mbarrier.init.shared.b64 [%r1], 0;"}) {
    CHECK(only_diagnostic(header() + kernel(slip)).severity == Severity::warning);
  }
  CHECK(only_diagnostic(header() + ".entry k() .maxntid 64, 32 { ret; }").severity ==
        Severity::warning);
}

TEST_CASE("check counts the shared memory of all that a kernel calls") {
  const std::string callee = ".func f() { .shared .b8 a[40000]; st.shared.u8 [a], 1; }\n";
  CHECK_FALSE(has_error(header() + callee + kernel(".shared .b8 b[10000];")));
  CHECK(has(only_diagnostic(header() + callee + kernel(".shared .b8 b[10000]; call f;")).message,
            "50000 bytes of static shared memory"));
}

TEST_CASE("check names the encodings that ptxas refuses") {
  const std::string clean = header() + kernel("ret;");
  CHECK(has(only_diagnostic(std::string(byte_order_mark) + clean).message, "byte order mark"));
  CHECK(has(only_diagnostic(clean + '\0').message, "NUL"));
  CHECK(has(only_diagnostic(clean + "// caf\xC3\xA9\n").message, "outside ASCII"));
  CHECK(ptx::check(clean + "\r\n// no final newline", "test").empty());
}

TEST_CASE("check needs a header or a target") {
  CHECK(only_diagnostic("").message == "the module has no .version");
  CHECK(has(only_diagnostic(".version 9.9\n.target sm_90\n").message,
            "newest version that it knows is 9.0"));
  CHECK(ptx::check(kernel("ret;"), "test", {Target("sm_80")}).empty());
}

}  // namespace
}  // namespace warpsmith::test
