// What the CPU device says about faulty kernels.
#include <bit>
#include <map>

#include "harness/building.hpp"
#include "interp/interpreter.hpp"

namespace warpsmith::test {
namespace {

// The body starts at line 5. `out` points at 64 bytes, and `smem` has 64.
std::string module_with(const std::string& body) {
  return ".version 8.7 .target sm_90a .address_size 64\n"
         ".entry k(.param .u64 p) { .shared .align 16 .b8 smem[64];\n"
         ".reg .b32 r, t; .reg .b64 out; .reg .pred q;\n"
         "ld.param.u64 out, [p]; mov.u32 t, %tid.x;\n" +
         body + "\n}\n";
}

std::vector<std::uint32_t> run_body(const std::string& body, std::uint32_t threads = 64) {
  const Device device = Device::cpu({.instruction_budget = 1'000'000});
  const Buffer out = upload(device, std::vector<std::uint32_t>(16));
  device.create_stream().launch(device.load(module_with(body), "k.ptx").function("k"),
                                {.block = {threads}}, {out.data()});
  return download<std::uint32_t>(out);
}

std::string finding_in(const std::string& body) {
  return to_string(error_of([&] { run_body(body); }));
}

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
  CHECK(has(finding, "phase 0 lacks 1 of 2 arrivals and 32 bytes [deadlock]"));
  CHECK(has(finding, "and 63 more wait at line 7"));
  CHECK(has(finding_in("setp.eq.u32 q, t, 0; @q bar.warp.sync 3; bar.sync 0;"), "[deadlock]"));
  CHECK(has(finding_in("spin: bra spin;"), "after 1000000 warp instructions"));
}

TEST_CASE("misused barriers are findings") {
  CHECK(has(finding_in("mbarrier.arrive.shared.b64 _, [smem];"), "before mbarrier.init"));
  CHECK(has(
      finding_in("mbarrier.init.shared.b64 [smem], 1; mbarrier.arrive.shared.b64 _, [smem], 2;"),
      "2 arrivals at an mbarrier whose phase lacks only 1"));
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
                 1)
            .at(0) == 7);
}

TEST_CASE("a lane that spins lets the others of its warp run") {
  CHECK(run_body("setp.eq.u32 q, t, 1; @q bra write;\n"
                 "spin: ld.volatile.global.u32 r, [out]; setp.eq.u32 q, r, 0; @q bra spin;\n"
                 "st.global.u32 [out+4], r; ret;\n"
                 "write: st.volatile.global.u32 [out], 5;",
                 2)
            .at(1) == 5);
}

TEST_CASE("an asynchronous copy lands only when it is waited for") {
  const std::vector<std::uint32_t> out = run_body(
      "st.global.u32 [out], 11; st.shared.u32 [smem+16], 22; mbarrier.init.shared.b64 [smem], 1;\n"
      "mbarrier.arrive.expect_tx.shared.b64 _, [smem], 16;\n"
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [smem+16], [out], 16, "
      "[smem];\n"
      "ld.shared.u32 r, [smem+16]; st.global.u32 [out+32], r;\n"
      "again: mbarrier.try_wait.parity.shared.b64 q, [smem], 0; @!q bra again;\n"
      "ld.shared.u32 r, [smem+16]; st.global.u32 [out+36], r;",
      1);
  CHECK(out.at(8) == 22);
  CHECK(out.at(9) == 11);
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

class Counter final : public interp::Observer {
 public:
  void on_cluster_start(Dim3 /*cluster*/) override { ++clusters; }
  void on_access(const interp::Access& access) override { bytes[access.space] += access.size; }
  void on_synchronization(const interp::Synchronization& event) override {
    lanes[event.kind] += std::popcount(event.site.lanes);
  }

  int clusters = 0;
  std::map<Space, std::uint32_t> bytes;
  std::map<interp::Synchronization::Kind, int> lanes;
};

TEST_CASE("an observer is told of every access and synchronization") {
  using Kind = interp::Synchronization::Kind;
  std::array<std::uint32_t, 16> out = {};
  interp::GlobalMemory memory;
  memory.add(out.data(), sizeof out);
  const std::array parameters = {out.data()};
  const auto module = std::make_shared<const ptx::Module>(ptx::parse(module_with(
      "st.shared.u32 [smem], t; fence.proxy.async; bar.sync 0; st.global.u16 [out], t;")));
  Counter counter;
  interp::run(*interp::decode(module, "k"), {{.grid = {2}, .block = {40}},
                                             std::as_bytes(std::span(parameters)),
                                             &memory,
                                             1000,
                                             &counter});
  CHECK(counter.clusters == 2);
  CHECK(counter.bytes == std::map<Space, std::uint32_t>{
                             {Space::global, 160}, {Space::shared, 320}, {Space::param, 640}});
  CHECK(counter.lanes == std::map<Kind, int>{{Kind::block_arrive, 80},
                                             {Kind::block_wait, 80},
                                             {Kind::proxy_fence, 80},
                                             {Kind::exit, 80}});
}

}  // namespace
}  // namespace warpsmith::test
