// What kernels that are written by hand or by a generator rely on: older GPUs, the assembler's
// options, the C preprocessor, and literals in 64-bit operands.
#include "amdgcn/checking.hpp"
#include "cli/running.hpp"
#include "warpsmith/amdgcn/builder.hpp"
#include "warpsmith/amdgcn/ir.hpp"

namespace warpsmith::test {
namespace {

TEST_CASE("a literal that a 64-bit operand would read as another number is an error") {
  CHECK(has(findings("s_and_b64 s[0:1], s[0:1], -128"), "reads -128 as 0x00000000ffffff80"));
  CHECK(verdict_on("v_cmp_lt_u64 vcc, -17, v[0:1]") == "error");
  CHECK(has(findings("s_ashr_i64 s[0:1], 0x80000000, 1"), "as 0xffffffff80000000"));
  for (const char* line : {"s_and_b64 s[0:1], s[0:1], -16", "s_mov_b64 s[0:1], 0xffffff80",
                           "v_cmp_lt_i64 vcc, -128, v[0:1]", "s_and_b32 s0, s0, -128"}) {
    INFO(line);
    CHECK(verdict_on(line) == "none");
  }
  const auto body = [](amdgcn::Builder& k) {
    k << amdgcn::s_mov_b64(k.sgprs(2), -128);
  };
  CHECK(error_of([&] { amdgcn::ModuleBuilder("gfx942").kernel("k", body); }).kind == "operand");
}

TEST_CASE("a line for the C preprocessor is an error in a .S file and a warning in a .s file") {
  const std::string text = "s_nop 0\n#if FAST\nv_unknown\n#endif\n";
  const std::vector<Diagnostic> found = amdgcn::check(text, "k.S", {"gfx942"});
  REQUIRE(found.size() == 1);
  CHECK(has(to_string(found[0]), "k.S:2:1: error: this line needs the C preprocessor"));
  CHECK(verdict_on("#define N 4\ns_nop 0") == "warning");
  CHECK(verdict_on("# if this is slow, unroll it\n/*\n#if\n*/ s_nop 0") == "none");
  CHECK(amdgcn::format(amdgcn::parse("#if A\n# A note.\ns_nop 0 ; b\n#endif\n", "k.S"),
                       amdgcn::Comments::strip) == "\t#if A\n\ts_nop 0\n\t#endif\n");
}

TEST_CASE("check and lift take --defsym and -I") {
  const TempFolder folder;
  std::filesystem::create_directory(folder.path() / "parts");
  folder.write("parts/move.inc", "s_mov_b32 s0, COUNT + SHIFT\n");
  const std::string path = folder.write("k.s", ".if COUNT\n.include \"move.inc\"\n.endif\n");
  const std::string parts = (folder.path() / "parts").string();
  const auto run = [&](const std::string& command) {
    return warpsmith({command, "--target", "gfx942", "--defsym", "COUNT=0x10",
                      "--defsym=SHIFT=-010", "-I" + parts, path});
  };
  CHECK(run("check").out == "1 file: 0 errors, 0 warnings\n");
  CHECK(has(run("lift").out, "s_mov_b32(s0, 8)"));
  check_failure({"check", path, "--target", "gfx942", "--defsym", "COUNT=1"}, 1,
                "-I adds a folder");
  for (const char* wrong : {"COUNT", "COUNT=", "=1", "COUNT=one"}) {
    check_failure({"check", path, "--defsym", wrong}, 2, "--defsym takes NAME=INTEGER");
  }
}

TEST_CASE("after .altmacro, angle brackets quote an argument") {
  const std::string macro = ".altmacro\n.macro do what, more\n\\what \\more\n.endm\n";
  CHECK(findings(macro + "do <v_mov_b32 v0,>, <1 !> 0>\ndo <s_endpgm>, <>").empty());
  CHECK(has(findings(macro + "do <s_nop 200>"), "200"));
}

TEST_CASE("gfx908 has its own rules for registers") {
  CHECK(verdict_on("global_load_dwordx2 v[1:2], v[3:4], off", "gfx908") == "none");
  CHECK(verdict_on("v_add_f32_e64 v0, lds_direct, s0", "gfx908") == "none");
  CHECK(verdict_on("v_subrev_f32 v0, lds_direct, v1", "gfx908") == "error");
  CHECK(verdict_on("v_mul_legacy_f32 v0, 1.5, v1", "gfx908") == "none");
  CHECK(verdict_on("v_mov_b32 v0, lds_direct", "gfx90a") == "error");
  CHECK(has(findings("ds_read_b32 a0, v0", "gfx908"), "memory instructions cannot use AGPRs"));
  CHECK(has(findings(replaced(module_around("", "gfx90a"), "gfx90a", "gfx908")),
            "gfx908 has no field accum_offset"));
}

TEST_CASE("thread_ids() packs three axes on every GPU") {
  for (const char* target : {"gfx908", "gfx90a", "gfx940", "gfx941"}) {
    INFO(target);
    amdgcn::ModuleBuilder module(target, {.inserts_waits = true});
    module.kernel("k", [](amdgcn::Builder& k) {
      using namespace amdgcn;
      const Gprs out = k.load_pointer("out");
      const Gprs offset = k.vgprs(1);
      k << v_mbcnt_lo_u32_b32(offset, -1, 0);
      k << v_lshlrev_b32(offset, 2, offset);
      k << global_store_dword(offset, k.thread_ids(), out);
      k << s_endpgm();
    });
    const Device device = strict_cpu({.target = target});
    const Buffer out = device.upload(std::vector<std::uint32_t>(8));
    const Stream stream = device.create_stream();
    stream.launch(device.load(module.text()).function("k"), {.block = {2, 2, 2}}, {out.data()});
    stream.synchronize();
    CHECK(out.download<std::uint32_t>().at(3) == (1U | 1U << 10U));
    CHECK(out.download<std::uint32_t>().at(6) == (1U << 10U | 1U << 20U));
  }
}

}  // namespace
}  // namespace warpsmith::test
