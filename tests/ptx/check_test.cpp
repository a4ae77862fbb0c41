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
    // ptxas 13.5 no longer asks for PTX 8.8 when the size of a scale block is left out.
    const bool has_relented =
        has(std::string(row), "'.block32' requires") && !has(std::string(columns[3]), ".block32");
    const bool is_refused = columns[2] == "reject" && !has_relented;
    if (has_error(sweep::module_text(std::string(columns[3]), dialect)) != is_refused) {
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

TEST_CASE("check agrees with ptxas 13.5 on directives and debug sections and initializers") {
  for (const sweep::SmallModule& module : sweep::recorded_modules()) {
    INFO(module.text);
    CHECK(has_error(module.text) != module.is_accepted);
  }
  if (is_full_run() && has_tool(sweep::newest_ptxas)) {
    const auto found = sweep::compare(sweep::recorded_modules()).disagreements;
    INFO(to_string(found));
    CHECK(found.empty());
  }
}

std::string with_template(const std::string& line, const char* target, ptx::Version version) {
  return sweep::module_text(line, {Target(target), version});
}

TEST_CASE("a form of PTX 9.1 to 9.5 needs its version and its target") {
  struct NewForm {
    std::string line;
    int minor;
    const char* target;
    const char* other_target;
  };
  const std::vector<NewForm> forms = {
      {"cvt.rn.satfinite.e3m2x2.f16x2 %rs0, %r1;", 1, "sm_100a", "sm_100"},
      {"multimem.cp.async.bulk.global.shared::cta.bulk_group [%rd0], [sbuf], 64;", 1, "sm_90",
       "sm_89"},
      {"max.s8x4 %r0, %r1, %r2;", 2, "sm_120f", "sm_100f"},
      {"clmad.lo.u64 %rd0, %rd1, %rd2, 0;", 3, "sm_80", "sm_75"},
      {"fabric.try_get.async.shared::cta.mbarrier::complete_tx::bytes.mbarrier::report::fabric"
       ".relaxed.sys.b128 [sbuf], [%r1, %rd1], 16, [mbar];",
       3, "sm_100", "sm_90a"},
      {"ld.global.proxy::readonly.u32 %r0, [%rd1];", 4, "sm_90", "sm_80"},
      {"spcompress.b8.b2.sp::2:4.x1 {%r0}, {%r1}, {%r2, %r3}, %r4;", 4, "sm_107a", "sm_107f"},
      {"cp.async.bulk.prefetch.tensor.2d.L2.global.override::global_address"
       ".override::global_dim_stride [%rd0, %rd1, {%rs0, %rs1}, {%r0}, %rs2, {0, 0}];",
       4, "sm_107f", "sm_103f"},
      {"mov.u32 %r0, %locality_domain_id;", 5, "sm_100", "sm_90"}};
  for (const NewForm& form : forms) {
    INFO(form.line);
    CHECK(ptx::check(with_template(form.line, form.target, {9, form.minor}), "test").empty());
    const auto too_old = ptx::check(with_template(form.line, form.target, {9, form.minor - 1}), "");
    REQUIRE_FALSE(too_old.empty());
    CHECK(too_old.back().kind == "version");
    CHECK(too_old.back().line > 20);  // The line of the instruction, and not of .target.
    CHECK(only_diagnostic(with_template(form.line, form.other_target, {9, 5})).kind == "target");
  }
}

TEST_CASE("bf16 is stricter about its operands than f16") {
  const auto is_refused = [](const char* line) {
    return has_error(with_template(line, "sm_90", {9, 0}));
  };
  CHECK_FALSE(is_refused("cvt.rn.satfinite.f16.f32 %r0, %f1;"));
  CHECK(is_refused("cvt.rn.satfinite.bf16.f32 %r0, %f1;"));
  CHECK_FALSE(is_refused("setp.eq.xor.f16 %p0, %rs1, %rs1, 1;"));
  CHECK(is_refused("setp.eq.xor.bf16 %p0, %rs1, %rs1, 1;"));
}

TEST_CASE("a vector atom may drop its result") {
  CHECK_FALSE(has_error(with_template("atom.add.v2.f32 _, [%rd1], {%f0, %f1};", "sm_90", {9, 0})));
}

TEST_CASE("sm_107 has its family's features but not every one of sm_100a") {
  const std::string shift = "tcgen05.shift.cta_group::1.down [%r0];";
  const std::string bytes = "tcgen05.mma.cta_group::1.kind::i8 [%r0], %rd0, %rd1, %r1, %p1;";
  CHECK_FALSE(has_error(with_template("tcgen05.fence::after_thread_sync;", "sm_107f", {9, 4})));
  CHECK_FALSE(has_error(with_template(shift, "sm_107a", {9, 4})));
  CHECK(has_error(with_template(shift, "sm_107f", {9, 4})));
  CHECK_FALSE(has_error(with_template(bytes, "sm_100a", {9, 4})));
  CHECK(has_error(with_template(bytes, "sm_107a", {9, 4})));
}

TEST_CASE("an error in brackets names the fields that they must hold") {
  const Diagnostic error = only_diagnostic(with_template(
      "createpolicy.range.fabric.L2::evict_last.b64 %rd0, [%rd1, %r1], 16, 16;", "sm_100", {9, 4}));
  CHECK(has(error.message, "endpoint (a u32 register), offset (a u64 register), in brackets"));
  CHECK(has(error.message, "but is [a b64 register, a b32 register]"));
}

TEST_CASE("what only ptxas 13.0 accepts is an error from PTX 9.1 on") {
  for (const std::string line :
       {"add.bf16x2 %r0, {%r1}, %r2;", "st.async.mmio.release.gpu.b32 [%rd0], %r1;",
        "ld.param::func.u32 %r0, [%rd0];"}) {
    CHECK(only_diagnostic(with_template(line, "sm_100", {9, 0})).severity == Severity::warning);
    CHECK(only_diagnostic(with_template(line, "sm_100", {9, 1})).severity == Severity::error);
  }
}

std::string newer_header(const std::string& target = "sm_90") {
  return ".version 12.3\n.target " + target + "\n.address_size 64\n";
}

TEST_CASE("a version newer than the spec gets one warning however much is unknown") {
  const Diagnostic warning = only_diagnostic(
      newer_header("sm_150a") + ".pragma \"novel\";\n.novel 1\n.entry j() .new_bound 4 { ret; }\n" +
      kernel(".reg .f128 %w; .shared .b8 large[300000]; st.shared.u8 [large], 0;\n"
             "quantum.flip %r0; ld.global.novel.u32 %r0, [%rd0]; mul.sat.lo.u32 %r0, %r1, %r2;\n"
             "mov.u32 %r0, %novel_id; mov.b128 %w, %w; wgmma.fence.sync.aligned;"));
  CHECK(warning.severity == Severity::warning);
  CHECK(warning.line == 1);
  CHECK(has(warning.message, "PTX 12.3 is newer than 9.5"));
  CHECK(warning.notes.at(0) == "not checked: 'sm_150a' on line 2");
  CHECK(only_diagnostic(newer_header() + kernel("ret;")).notes.empty());
}

TEST_CASE("a version newer than the spec is checked as far as the spec goes") {
  for (const std::string slip :
       {"add.u32 %r0, %rd1, 1;", "mov.u32 %r0, %r9;", "bra nowhere;", "wgmma.fence.sync.aligned;",
        ".reg .b32 %r1;", "quantum.flip %r9;"}) {
    INFO(slip);
    CHECK(has_error(newer_header() + kernel(slip)));
  }
  CHECK(has_error(".version 9.5\n.target sm_150a\n"));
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
        "add.sat.sat.s32 %r0, %r1, 1;", "mbarrier.init.shared.b64 [%r1], 0;",
        "abs.rank.s32 %r0, %r1;", ".reg .f32 %f; ld.global.v2.u32 {%r0, %f}, [%rd0];",
        ".reg .b32;"}) {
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
  CHECK(only_diagnostic(".version 8.9\n.target sm_90\n").message == "there is no PTX 8.9");
  CHECK(ptx::check(kernel("ret;"), "test", {Target("sm_80")}).empty());
}

}  // namespace
}  // namespace warpsmith::test
