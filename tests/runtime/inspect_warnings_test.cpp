// Kernels made to have each loss that ptxas reports: `inspect` names it, and its cure works.
#include <algorithm>

#include <fmt/core.h>

#include "harness/building.hpp"
#include "warpsmith/runtime/inspect.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::test {
namespace {

constexpr const char* fence = "wgmma.fence.sync.aligned;\n";
constexpr const char* commit = "wgmma.commit_group.sync.aligned;\n";
constexpr const char* wait = "wgmma.wait_group.sync.aligned 0;\n";
constexpr const char* raise_registers = "setmaxnreg.inc.sync.aligned.u32 64;\n";
constexpr const char* clear_one = "mov.f32 %f0, 0f00000000;\n";
constexpr const char* load_a = "ld.volatile.global.v4.b32 {%a0, %a1, %a2, %a3}, [%data];\n";

std::string kernel(const std::string& body, const std::string& directives = "",
                   const std::string& name = "k") {
  return fmt::format(R"(.visible .entry {}(.param .u64 data, .param .u32 n) {}
{{
.reg .f32 %f<256>;
.reg .b64 %data;
.reg .b32 %n, %thread, %a<4>;
.reg .pred %p, %adds;
ld.param.u64 %data, [data];
ld.param.u32 %n, [n];
{}ret;
}}
)",
                     name, directives, body);
}

std::string module_of(const std::string& functions) {
  return ".version 8.0\n.target sm_90a\n.address_size 64\n" + functions;
}

// One copy of `line` for each of the first accumulators, with its number and its offset.
std::string for_accumulators(int count, const std::string& line) {
  std::string lines;
  for (int i = 0; i < count; ++i) {
    lines += fmt::format(fmt::runtime(line), i, 4 * i);
  }
  return lines;
}

std::string loads(int count) {
  return for_accumulators(count, "ld.volatile.global.f32 %f{0}, [%data+{1}];\n");
}

std::string stores(int count) {
  return for_accumulators(count, "st.volatile.global.f32 [%data+{1}], %f{0};\n");
}

struct Product {
  int columns = 8;
  int first_accumulator = 0;
  bool has_a_in_registers = false;
  std::string adds = "1";
};

std::string wgmma(const Product& product = {}) {
  std::vector<std::string> accumulators;
  accumulators.reserve(product.columns / 2);
  for (int i = 0; i < product.columns / 2; ++i) {
    accumulators.push_back(fmt::format("%f{}", product.first_accumulator + i));
  }
  return fmt::format(
      "wgmma.mma_async.sync.aligned.m64n{}k16.f32.f16.f16 {{{}}}, {}, %data, {}, 1, 1, 0{};\n",
      product.columns, join(accumulators, ", "),
      product.has_a_in_registers ? "{%a0, %a1, %a2, %a3}" : "%data", product.adds,
      product.has_a_in_registers ? "" : ", 0");
}

std::string repeated(const std::string& body) {
  return "again:\n" + body + "sub.u32 %n, %n, 1;\nsetp.ne.u32 %p, %n, 0;\n@%p bra again;\n";
}

std::string in_some_threads(const std::string& body) {
  return "mov.u32 %thread, %tid.x;\nsetp.lt.u32 %p, %thread, %n;\n@%p bra skip;\n" + body +
         "skip:\n";
}

std::vector<AssemblerWarning> warnings_of(const std::string& text, const std::string& ptxas) {
  return inspect(text, {.ptxas = ptxas, .disassemble = false}).kernels.at(0).warnings;
}

struct Loss {
  std::string code;
  std::string cause;  // The start of the line that it must point to.
  std::string cure;   // A part of the advice.
  std::string faulty;
  std::string cured;
  std::string ptxas = "ptxas";
};

void check_loss(const Loss& loss) {
  SKIP_UNLESS(has_tool(loss.ptxas), loss.ptxas + " is not on the PATH");
  INFO(loss.code << " under " << loss.ptxas);
  const std::string text = module_of(loss.faulty);
  const std::vector<AssemblerWarning> warnings = warnings_of(text, loss.ptxas);
  const auto warning = std::ranges::find(warnings, loss.code, &AssemblerWarning::code);
  REQUIRE(warning != warnings.end());
  CHECK(has(warning->cure, loss.cure));
  CHECK(has(warning->source_text.substr(0, loss.cause.size()), loss.cause));
  CHECK(split(text, '\n').at(warning->source.line - 1) == warning->source_text);
  CHECK(warnings_of(module_of(loss.cured), loss.ptxas).empty());
}

TEST_CASE("inspect names a spill and its cure") {
  const std::string body = loads(64) + stores(64);
  check_loss({"spill", ".visible .entry k", "higher .maxnreg", kernel(body, ".maxnreg 24"),
              kernel(body, ".maxnreg 96")});

  NEEDS_TOOL("ptxas");
  NEEDS_TOOL("nvdisasm");
  const KernelReport report = inspect(module_of(kernel(body, ".maxnreg 24"))).kernels.at(0);
  CHECK(report.registers == 24);
  CHECK(report.spill_store_bytes >= 4 * (64 - 24));
  CHECK(report.spill_load_bytes >= 4 * (64 - 24));
  CHECK(report.stack_bytes >= 4 * (64 - 24));
  CHECK(has(report.warnings.at(0).source_text, "ld.volatile"));
}

TEST_CASE("inspect names an ignored setmaxnreg and its cure") {
  for (const char* directives : {".maxnreg 64", ".maxntid 1024 .minnctapersm 1"}) {
    check_loss({"C7508", "setmaxnreg.inc", ".minnctapersm", kernel(raise_registers, ".maxntid 384"),
                kernel(raise_registers, directives)});
  }
  const auto with_registers = [](int count) {
    return kernel(fmt::format("setmaxnreg.dec.sync.aligned.u32 {};\n", count) + loads(128) + fence +
                      wgmma({256}) + commit + wait + stores(128),
                  ".maxnreg 168");
  };
  check_loss({"C7507", "setmaxnreg.dec", "raise", with_registers(24), with_registers(168)});
}

TEST_CASE("inspect names setmaxnreg ignored in a debug build") {
  NEEDS_TOOL("ptxas");
  const std::string text = ".version 8.0\n.target sm_90a, debug\n.address_size 64\n" +
                           kernel(raise_registers, ".maxnreg 64") + ".section .debug_info { }\n" +
                           ".section .debug_abbrev { }\n";
  const AssemblerWarning warning = warnings_of(text, "ptxas").at(0);
  CHECK(warning.code == "C7505");
  CHECK(has(warning.cure, "remove 'debug'"));
}

TEST_CASE("inspect names wgmma serialized for lack of registers, and its cure") {
  const std::string body =
      loads(64) + fence + wgmma({64}) + wgmma({64, 32}) + commit + wait + stores(64);
  const std::string cured = kernel(body, ".maxnreg 128");
  for (const char* ptxas : {"ptxas", "ptxas-12.4"}) {
    check_loss({"C7511", "wgmma.mma", "raise .maxnreg", kernel(body, ".maxnreg 64"), cured, ptxas});
    check_loss({"C7512", "wgmma.mma", "raise .maxnreg", kernel(body, ".maxnreg 80"), cured, ptxas});
  }
}

TEST_CASE("inspect names wgmma serialized by another instruction, and its cure") {
  const std::string finish = std::string(commit) + wait + stores(4);
  check_loss(
      {"C7514", "st.volatile", "wgmma.wait_group",
       kernel(loads(4) + fence + wgmma() + stores(1) + wgmma() + finish),
       kernel(loads(4) + fence + wgmma() + commit + wait + stores(1) + fence + wgmma() + finish)});
  check_loss(
      {"C7515", "mov.f32 %f0", "after wgmma.wait_group",
       kernel(loads(4) + repeated(fence + wgmma() + commit + clear_one) + wait + stores(4)),
       kernel(loads(4) + repeated(fence + wgmma() + commit + wait + clear_one) + stores(4))});

  const std::string from_a = wgmma({.has_a_in_registers = true});
  const std::string start = loads(4) + load_a + fence + from_a;
  check_loss({"C7513", "ld.volatile.global.v4", "before wgmma.fence",
              kernel(start + load_a + from_a + finish),
              kernel(start + commit + wait + load_a + fence + from_a + finish), "ptxas-12.4"});
}

TEST_CASE("inspect names accumulators that an older ptxas needs zeroed") {
  const std::string products = fence + wgmma({.adds = "%adds"}) + wgmma() + commit +
                               "wgmma.wait_group.sync.aligned 1;\nsetp.eq.u32 %adds, %n, %n;\n";
  const std::string body = "setp.ne.u32 %adds, %n, %n;\n" + repeated(products) + wait + stores(4);
  const std::string zeros = for_accumulators(4, "mov.f32 %f{0}, 0f00000000;\n");
  for (const char* ptxas : {"ptxas-12.4", "ptxas-12.8"}) {
    check_loss({"C7515", "wgmma.mma", "zero them once", kernel(body), kernel(zeros + body), ptxas});
  }
}

TEST_CASE("inspect names a missing wgmma fence or wait, and its cure") {
  const std::string products = wgmma() + wgmma() + commit;
  const std::string cured = kernel(loads(4) + fence + products + wait + stores(4));
  check_loss({"C7519", "wgmma.mma", "put wgmma.fence",
              kernel(loads(4) + products + wait + stores(4)), cured});
  check_loss({"C7517", "st.volatile", "wgmma.wait_group",
              kernel(loads(4) + fence + products + stores(4)), cured});
  check_loss({"C7518", "wgmma.mma", "outside any branch",
              kernel(loads(4) + fence + products + in_some_threads(wait) + stores(4)), cured});
  check_loss({"C7520", "wgmma.mma", "directly before",
              kernel(loads(4) + in_some_threads(products + wait) + stores(4)),
              kernel(loads(4) + in_some_threads(fence + products + wait) + stores(4))});
}

TEST_CASE("inspect names a call that serializes wgmma") {
  const std::string body = loads(4) + fence + wgmma() + wgmma() + commit + wait + stores(4);
  const std::string print =
      ".extern .func (.param .b32 count) vprintf(.param .b64 text, .param .b64 values);\n";
  check_loss({"C7510", "call", "remove the call",
              print + kernel(body + "call (%n), vprintf, (%data, %data);\n"), kernel(body)});
  const std::string recursive = R"(.global .u32 depth;
.visible .func descend()
{
.reg .b32 %left;
.reg .pred %is_done;
ld.volatile.global.u32 %left, [depth];
setp.eq.u32 %is_done, %left, 0;
@%is_done ret;
call descend;
st.global.u32 [depth], %left;
ret;
}
)";
  check_loss({"C7509", "call descend", "recursive", recursive + kernel(body + "call descend;\n"),
              kernel(body)});
}

TEST_CASE("inspect gives each kernel of a module its own warnings") {
  NEEDS_TOOL("ptxas");
  const std::string text = module_of(kernel(raise_registers, ".maxnreg 64", "clean") +
                                     kernel(raise_registers, "", "ignored") +
                                     kernel(loads(64) + stores(64), ".maxnreg 24", "spilling"));
  const std::vector<KernelReport> kernels = inspect(text, {.disassemble = false}).kernels;
  REQUIRE(kernels.size() == 3);
  CHECK(kernels[0].warnings.empty());
  CHECK(kernels[0].spill_store_bytes == 0);
  REQUIRE(kernels[1].warnings.size() == 1);
  CHECK(kernels[1].warnings[0].code == "C7508");
  CHECK(kernels[1].warnings[0].source.line > kernels[1].source.line);
  REQUIRE(kernels[2].warnings.size() == 1);
  CHECK(kernels[2].warnings[0].code == "spill");
}

TEST_CASE("a warning of inspect has the C++ line that built its instruction") {
  NEEDS_TOOL("ptxas");
  ptx::ModuleBuilder module("sm_90a");
  const int line = __LINE__ + 1;
  module.kernel("k", [](ptx::Builder& k) { k << ptx::setmaxnreg.inc.sync.aligned.u32(64); });
  const std::string report = to_string(inspect(ptx::emit(module.ir()), {.disassemble = false}));
  CHECK(has(report, "warning: (C7508) "));
  CHECK(has(report, fmt::format("inspect_warnings_test.cpp:{}\n  note: cure: ", line)));
}

}  // namespace
}  // namespace warpsmith::test
