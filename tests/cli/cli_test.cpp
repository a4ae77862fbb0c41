// The command line's contract.
#include "cli/running.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::test {
namespace {

TEST_CASE("roundtrip counts files and locates errors") {
  const TempFolder folder;
  const std::string good = folder.write("good.ptx", ".version 8.0");
  const std::string bad = folder.write("bad.ptx", ".version 8.0\n.entry k( {");
  const CommandResult both = warpsmith({"roundtrip", folder.path().string()});
  CHECK(both.status == 1);
  CHECK(both.out.ends_with("\n1 passed, 1 failed\n"));
  CHECK(both.err.starts_with(bad + ":2:11: error: "));
  CHECK(warpsmith({"roundtrip", good, "-"}, ".target sm_80\r\n").out == "2 passed, 0 failed\n");
  CHECK(warpsmith({"roundtrip", good}).status == 0);
}

TEST_CASE("fmt prints canonical layout") {
  CHECK(warpsmith({"fmt", "-"}, ".version   8.0 // new").out == ".version 8.0 // new\n");
  CHECK(warpsmith({"fmt", "--strip", "-"}, ".version   8.0 // new").out == ".version 8.0\n");
  CHECK(warpsmith({"fmt", "-"}, "nonsense").status == 1);
}

TEST_CASE("check counts errors and fails only for those") {
  const std::string kernel = ".entry k() { .reg .b32 r; add.s32 r, r, 0x100000000; ";
  const CommandResult slip = warpsmith({"check", "--target", "sm_80", "-"}, kernel + "}");
  CHECK(slip.status == 0);
  CHECK(slip.out == "1 file: 0 errors, 1 warning\n");
  CHECK(slip.err.starts_with("<stdin>:1:41: warning: "));
  CHECK(warpsmith({"check", "--target", "sm_80", "-"}, kernel + "rett; rett; }").out ==
        "1 file: 2 errors, 1 warning\n");
  CHECK(warpsmith({"check", "-"}, kernel + "}").status == 1);
  check_failure({"check", "--target", "sm_9", "-"}, 2, "not a PTX target");
  check_failure({"check", "/nonexistent.ptx"}, 2, "cannot read");
}

TEST_CASE("lift and isa print to standard output") {
  CHECK(has(warpsmith({"lift", "--main", source_path("corpus/nvcc/print.sm_75.ptx")}).out,
            "int main() {"));
  check_failure({"lift", source_path("corpus/nvcc/saxpy.sm_80.G.ptx")}, 1, "compile without -G");
  CHECK(has(warpsmith({"lift", "--main", source_path("corpus/amdgcn_written/macros.s")}).out,
            "std::cout << build_module().text();"));
  CHECK(has(warpsmith({"isa", "cp.async.bulk.wait_group"}).out,
            "ptx::cp.async.bulk.wait_group(pending)"));
  CHECK(has(warpsmith({"isa"}).out, "tcgen05.mma"));
  check_failure({"isa", "mvo"}, 1, "did you mean");
}

TEST_CASE("AMDGCN is told by its extension, its target or its text") {
  CHECK(warpsmith({"roundtrip", source_path("corpus/amdgcn_written")}).status == 0);
  CHECK(warpsmith({"check", source_path("corpus/amdgcn_written")}).status == 0);
  CHECK(warpsmith({"fmt", "--strip", "-"}, "s_nop  0 ; why").out == "\ts_nop 0\n");
  CHECK(warpsmith({"fmt", "--target", "gfx1201", "-"}, "ds_nop").out == "\tds_nop\n");
  const CommandResult early =
      warpsmith({"check", "--target", "gfx950", "-"}, "ds_read_b32 v0, v0\nds_write_b32 v0, v0");
  CHECK(early.status == 1);
  CHECK(early.err.starts_with("<stdin>:2:1: error: "));
  check_failure({"check", "--target", "gfx1201", "-"}, 2, "use gfx908, gfx90a,");
  CHECK(has(warpsmith({"isa", "global_load_dwordx4"}).out, "offset"));
  CHECK(has(warpsmith({"isa", "--target", "gfx942"}).out, "\ns_endpgm\n"));
  check_failure({"isa", "v_add_f23"}, 1, "did you mean 'v_add_f32'");
}

TEST_CASE("emit prints library kernels") {
  CHECK(has(warpsmith({"emit", "--list"}).out, "rms_norm"));
  const CommandResult gemm = warpsmith({"emit", "gemm", "--target", "sm_90a"});
  CHECK(has(gemm.out, "wgmma.mma_async.sync.aligned.m64n256k16.f32.bf16.bf16"));
  CHECK(warpsmith({"fmt", "-"}, gemm.out).out == gemm.out);
  const CommandResult norm =
      warpsmith({"emit", "rms_norm", "--target", "sm_80", "--dtype", "f16", "--shape", "4x64"});
  CHECK(has(norm.out, ".target sm_80"));
  CHECK(has(norm.out, "cvt.rn.f16x2.f32"));
}

TEST_CASE("emit names the portable kernels and prints them for both vendors") {
  const std::string listed = warpsmith({"emit", "--list"}).out;
  for (const std::string name : {"vector_add", "map", "reduce", "histogram", "tiled_gemm"}) {
    CHECK(has("\n" + listed, "\n" + name + " "));
    CHECK(has(warpsmith({"emit", name, "--target", "sm_80"}).out, ".entry " + name));
    CHECK(has(warpsmith({"emit", name, "--target", "gfx942"}).out, ".amdhsa_kernel " + name));
  }
}

TEST_CASE("layout draws fragments and bank conflicts") {
  CHECK(has(warpsmith({"layout", "--list"}).out, "\nwgmma.m64n256k16.d\n"));
  const TempFolder folder;
  const std::string path = folder.path() / "layout.svg";
  CHECK(warpsmith({"layout", "mfma.32x32x8.d", "--svg", path}).status == 0);
  CHECK(read_file(path).ends_with("</svg>\n"));
  check_failure({"layout", "shared.swizle128"}, 2, "did you mean 'shared.swizzle128'");
  check_failure({"layout", "mma.m16n8k16.a", "--dtype", "f32"}, 2, "shared memory");
}

TEST_CASE("layout draws tensor memory") {
  const auto drawn = [](const std::string& name) {
    return warpsmith({"layout", name}).out;
  };
  CHECK(has(drawn("tcgen05.m128n8.d"), "L127c7\n"));
  CHECK(has(drawn("tcgen05.pair.m128n16.d"), "L63c7   L127c0"));
  CHECK(has(drawn("tcgen05.pair.m256n16.d"), "L127c15\n     L0c0"));
  CHECK(drawn("tcgen05.ld.32x32b.x1").ends_with("T30v0\n    T31v0\n"));
  CHECK(has(drawn("tcgen05.ld.16x64b.x2"), "\n     T1v0     T3v0     T1v1     T3v1\n"));
  CHECK(has(drawn("tcgen05.scales"), "L31c0b3\n   L0c1b0"));
  CHECK(has(drawn("shared.swizzle128_atom32"), "\n   *8-11@160  *12-15@176"));
}

TEST_CASE("run reports each case") {
  const std::string good = source_path("tests/data/study/rmsnorm").string();
  const std::string bad = source_path("tests/data/faults/row_past_the_end").string();
  CHECK(warpsmith({"run", good, "--device", "cpu"}).status == 0);
  const CommandResult both = warpsmith({"run", bad, good});
  CHECK(both.status == 1);
  CHECK(both.out.ends_with("1 passed, 1 failed\n"));
  CHECK(has(both.err, "[out-of-bounds]"));
  check_failure({"run", good, "--budget", "10"}, 1, "after 10 warp instructions");
  check_failure({"run", good, "--device", "cuda"}, 2, "CUDA driver");
}

TEST_CASE("the exit status tells usage from input") {
  check_failure({}, 2, "roundtrip");
  check_failure({"frobnicate"}, 2, "frobnicate");
  check_failure({"fmt", "no/such.ptx"}, 2, "cannot read 'no/such.ptx'");
  check_failure({"fmt", source_path("corpus").string()}, 2, "directory");
  check_failure({"lift", "--target", "gfx1100", "k.s"}, 2, "use gfx908, gfx90a,");
  check_failure({"run", "no/such"}, 2, "no/such");
  check_failure({"emit", "gemm"}, 2, "--target");
  check_failure({"emit", "gem", "--target", "sm_90a"}, 2, ", gemm, gemm_swiglu");
  check_failure({"emit", "gemm", "--target", "sm_9"}, 2, "not a PTX target");
  check_failure({"emit", "gemm", "--target", "sm_75"}, 1, "needs sm_80");
  check_failure({"emit", "gemm", "--target", "sm_80"}, 0, "note: it uses mma.sync");
  check_failure({"bench", "gemm", "--shape", "8x8"}, 2, "MxNxK");
  check_failure({"bench", "gemm_fp8", "--shape", "8x8x9"}, 1, "aligned to 16 bytes");
  check_failure({"bench", "gemm", "--svg", "out.svg"}, 2, "what a GPU has measured");
  check_failure({"tune", "gemm"}, 2, "CUDA driver");
  check_failure({"tune", "histogram"}, 2, "nothing to tune");
}

TEST_CASE("run counts and traces and takes a seed") {
  const std::string saxpy = source_path("tests/data/h100/nvcc_saxpy");
  CHECK(has(warpsmith({"run", "--stats", "--seed", "7", saxpy}).out, "source.cu:4\n"));
  CHECK(has(warpsmith({"run", "--trace", saxpy, "--thread", "1:5"}).out,
            "mad.lo.s32 %r7=1 %r1=96 %r8=5 -> %r10=101\n"));
  check_failure({"run", saxpy, "--trace", "--thread", "1:"}, 2, "BLOCK:THREAD");
  check_failure({"run", saxpy, "--stats", "--device", "cuda"}, 2, "need --device cpu");
}

}  // namespace
}  // namespace warpsmith::test
