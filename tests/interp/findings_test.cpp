// What the CPU device says about faulty kernels.
#include "harness/building.hpp"
#include "interp/snippets.hpp"

namespace warpsmith::test {
namespace {

TEST_CASE("accesses are held to bounds and alignment") {
  CHECK(has(
      finding_in("st.global.u32 [out+64], t;"),
      "k.ptx:5:1: error: a write of 4 bytes at offset 64 of a buffer of 64 bytes [out-of-bounds]"));
  CHECK(has(finding_in("ld.global.u32 r, [out+-4];"), "offset -4 of a buffer"));
  CHECK(has(finding_in("mov.b64 out, 0; ld.u32 r, [out];"), "address 0x0, which is in no buffer"));
  CHECK(has(finding_in("ld.shared.u32 r, [smem+64];"), "offset 64 of the block's 64 bytes"));
  CHECK(has(finding_in("ld.param.u32 r, [p+8];"), "[out-of-bounds]"));
  CHECK(has(finding_in("mapa.shared::cluster.u32 r, smem, 1; st.shared::cluster.u32 [r], t;"),
            "in no block"));
  CHECK(
      has(finding_in("st.global.v2.b32 [out+4], {t, t};"), "not aligned to 8 bytes [misaligned]"));
  CHECK(has(finding_in("setp.eq.u32 q, t, 37; @q st.global.u32 [out+64], t;"),
            "in thread (37, 0, 0)"));
}

TEST_CASE("a deadlock says who waits for what") {
  CHECK(has(finding_in("bar.sync 1, 96;"),
            "barrier 1, which 64 of 96 threads have reached [deadlock]"));
  const std::string finding = finding_in(
      "setp.eq.u32 q, t, 0; @q mbarrier.init.shared.b64 [smem], 2; bar.sync 0;\n"
      "@q mbarrier.arrive.expect_tx.shared.b64 _, [smem], 32;\n"
      "again: mbarrier.try_wait.parity.shared.b64 q, [smem], 0; @!q bra again;");
  CHECK(has(finding, "k.ptx:7:8"));
  CHECK(has(finding,
            "phase 0 is still missing 1 arrival (of 2), and received 0 bytes where expect_tx "
            "announced 32 [deadlock]"));
  CHECK(has(finding, "and 63 more wait at line 7"));
  CHECK(has(finding_in("setp.eq.u32 q, t, 0; @q bar.warp.sync 3; bar.sync 0;"), "[deadlock]"));
  CHECK(has(finding_in("spin: bra spin;"), "after 1000000 warp instructions"));
}

TEST_CASE("misused barriers are findings") {
  CHECK(has(finding_in("mbarrier.arrive.shared.b64 _, [smem];"), "before mbarrier.init"));
  CHECK(has(
      finding_in("mbarrier.init.shared.b64 [smem], 1; mbarrier.arrive.shared.b64 _, [smem], 2;"),
      "2 arrivals at the mbarrier smem, whose current phase needs only 1 more"));
  CHECK(has(finding_in("barrier.cluster.wait;"), "without having arrived"));
  CHECK(has(finding_in("mov.u32 r, 16; bar.sync r;"), "must be 0 to 15"));
  CHECK(
      has(finding_in("shfl.sync.idx.b32 r, t, 0, 31, 1;"), "not in the instruction's member mask"));
}

TEST_CASE("what the CPU device cannot run is a finding and is never skipped") {
  CHECK(has(finding_in("future.op r;"), "cannot run 'future.op' [unsupported]"));
  CHECK(has(finding_in("add.future.u32 r, r, r;"), "the modifier .future [unsupported]"));
  CHECK(has(finding_in("add.u32 r, r, r, r;"), "4 operands"));
  CHECK(has(finding_in("add.u32 r, nobody, 1;"), "'nobody'"));
  CHECK(has(finding_in("add.u32 r, out, 1;"), "'out' must be a register that holds u32"));
  CHECK(has(finding_in("trap;"), "[trap]"));
  CHECK(run_body("st.global.u32 [out], 9; ret; future.op;").at(0) == 9);
}

TEST_CASE("a wait that may time out is no deadlock") {
  CHECK(run_body("mbarrier.init.shared.b64 [smem], 1;\n"
                 "mbarrier.try_wait.parity.shared.b64 q, [smem], 0;\n"
                 "@!q st.global.u32 [out], 7;",
                 {.threads = 1})
            .at(0) == 7);
}

TEST_CASE("a lane that spins lets the others of its warp run") {
  CHECK(run_body("setp.eq.u32 q, t, 1; @q bra write;\n"
                 "spin: ld.volatile.global.u32 r, [out]; setp.eq.u32 q, r, 0; @q bra spin;\n"
                 "st.global.u32 [out+4], r; ret;\n"
                 "write: st.volatile.global.u32 [out], 5;",
                 {.threads = 2})
            .at(1) == 5);
}

TEST_CASE("a finding names the C++ line") {
  int line = 0;
  const Diagnostic finding = error_of([&] {
    per_thread<std::uint32_t>(Device::cpu(), 32, [&](ptx::Builder& k) {
      line = __LINE__;
      k << ptx::bar.sync(0, 64);
      return k.let(0);
    });
  });
  CHECK(finding.kind == "deadlock");
  CHECK(finding.notes.at(0) ==
        "written at tests/interp/findings_test.cpp:" + std::to_string(line + 1));
}

TEST_CASE("unwritten memory is a finding once its value is used") {
  const std::string load = "ld.shared.u32 r, [smem]; setp.lt.u32 q, t, 100;\n";
  const std::string finding = finding_in(load + "add.u32 r, r, 1;\nst.global.u32 [out], r;");
  CHECK(has(finding, "k.ptx:5:1: error: a read of 4 bytes at smem in"));
  CHECK(has(finding, "[uninitialized]"));
  CHECK(has(finding, "used at line 7"));
  CHECK(kinds_in(load + "selp.u32 r, r, 1, q; st.global.u32 [out], r;") == "uninitialized");
  CHECK(kinds_in(load + "setp.eq.u32 q, r, 3; @q ret;") == "uninitialized");
  CHECK(kinds_in(load + "selp.u32 r, 1, r, q; st.global.u32 [out], r;").empty());
  CHECK(kinds_in(load + "and.b32 r, r, 0; st.global.u32 [out], r;").empty());
  CHECK(kinds_in(load + "mov.u32 r, 0; st.global.u32 [out], r;").empty());
  CHECK(kinds_in("red.shared.add.u32 [smem], 1;") == "uninitialized");

  const Device device = Device::cpu();
  const Function reader =
      device.load(module_with("ld.global.u32 r, [out];" + std::string(use_r))).function("k");
  CHECK(error_of([&] {
          device.create_stream().launch(reader, {}, {device.allocate(64).data()});
        }).kind == "uninitialized");
}

TEST_CASE("repeats of a finding are folded") {
  const std::string finding = finding_in("st.shared.u32 [smem], t; st.shared.u32 [smem+4], t;");
  CHECK(kinds_in("st.shared.u32 [smem], t; st.shared.u32 [smem+4], t;") == "race");
  CHECK(has(finding, "found 125 more times"));
  CHECK(has(finding, "likely cure: put a barrier between"));
}

TEST_CASE("a thread that spins for good ends the launch") {
  CHECK(has(finding_in("spin: ld.acquire.gpu.u32 r, [out]; setp.eq.u32 q, r, 0; @q bra spin;"),
            "no memory has changed"));
}

TEST_CASE("a wild call or stack is a finding") {
  CHECK(has(finding_in("{ shape: .callprototype _ (); call out, shape; }"),
            "not the address of a function"));
  CHECK(has(finding_in("alloca.u64 out, 0x7FFFFFFFFFFF;"), "exceeds the limit of 512 KiB"));
  CHECK(has(finding_in("ld.local.u32 r, [4096];"), "the thread's local memory [out-of-bounds]"));
  CHECK(has(finding_in("list: .branchtargets here; here: brx.idx t, list;"),
            "index is 1, but the list has only 1 target"));
  const Launch endless = {.functions = ".func f() { call f; }"};
  CHECK(has(finding_in("call f;", endless), "exceeds the limit of 512 KiB"));
}

TEST_CASE("a read past one constant does not land in the next") {
  const Launch launch = {.functions = ".const .u32 first[2]; .const .u32 second[2];"};
  CHECK(kinds_in("ld.const.u32 r, [first+4]; ld.const.u32 r, [second+4];", launch).empty());
  CHECK(has(finding_in("ld.const.u32 r, [first+8];", launch),
            "offset 8 of a read-only constant of 8 bytes"));
}

}  // namespace
}  // namespace warpsmith::test
