// Each rule of ordering, with the code that keeps it and the code that breaks it.
#include <fmt/core.h>

#include "interp/snippets.hpp"

namespace warpsmith::test {
namespace {

// The two are the same under every schedule.
void check_needs(const std::string& before, const std::string& cure, const std::string& after,
                 const std::string& kind, Launch launch = {}) {
  for (const std::uint64_t seed : {0, 1, 2, 3}) {
    INFO(before << "\n" << cure << "\n" << after << "\nseed " << seed);
    launch.options.seed = seed;
    CHECK(kinds_in(fmt::format("{}\n{}\n{}", before, cure, after), launch).empty());
    CHECK(has(kinds_in(fmt::format("{}\n{}", before, after), launch), kind));
  }
}

std::string by_thread(int thread, const std::string& instruction) {
  return fmt::format("setp.eq.u32 q, t, {}; @q {};", thread, instruction);
}

std::string by_block(int block, const std::string& instruction) {
  return fmt::format("setp.eq.u32 q, b, {}; @q {};", block, instruction);
}

constexpr const char* cluster_barrier = "barrier.cluster.arrive; barrier.cluster.wait;";
constexpr const char* wait_for_phase =
    "again: mbarrier.try_wait.parity.shared.b64 q, [smem], 0; @!q bra again;";

TEST_CASE("a race in shared memory names both accesses") {
  const std::string finding = finding_in(by_thread(0, "st.shared.u32 [smem], 1") + "\n" +
                                         by_thread(40, "ld.shared.u32 r, [smem]"));
  CHECK(has(finding, "k.ptx:6:"));
  CHECK(has(finding, "races with the write at line 5 [race]"));
  CHECK(has(finding, "in thread (40, 0, 0)"));
  CHECK(has(finding, "'st.shared.u32' at line 5, in thread (0, 0, 0)"));
}

TEST_CASE("barriers order shared memory") {
  const std::string write = by_thread(0, "st.shared.u32 [smem], 1");
  check_needs(write, "bar.sync 0;", "ld.shared.u32 r, [smem];", "race");
  check_needs(write, "bar.warp.sync -1;", by_thread(1, "ld.shared.u32 r, [smem]"), "race");
  check_needs(write + "bar.warp.sync -1;", "bar.sync 0;", by_thread(32, "ld.shared.u32 r, [smem]"),
              "race");
  check_needs(write + "bar.sync 0; ld.shared.u32 r, [smem];", "bar.sync 0;",
              by_thread(0, "st.shared.u32 [smem], 2"), "race");
  check_needs(write + "bar.sync 0; red.shared.add.u32 [smem], 1;", "bar.sync 0;",
              "ld.shared.u32 r, [smem];", "race");
}

TEST_CASE("different bytes of a word and writes of one value do not race") {
  CHECK(kinds_in("mov.u32 r, smem; add.u32 r, r, t; st.shared.u8 [r], t;").empty());
  CHECK(kinds_in("st.shared.u32 [smem], 7; ld.shared.u32 r, [smem];").empty());
  CHECK(kinds_in("st.global.u32 [out], 7;", {.blocks = 3}).empty());
}

TEST_CASE("an mbarrier orders what came before its arrivals") {
  const std::string start = by_thread(0, "mbarrier.init.shared.b64 [smem], 1") + "bar.sync 0;";
  check_needs(start + "@q st.shared.u32 [smem+8], 1; @q mbarrier.arrive.shared.b64 _, [smem];",
              wait_for_phase, "ld.shared.u32 r, [smem+8];", "race");
  CHECK(has(
      kinds_in(start + "@q mbarrier.arrive.shared.b64 _, [smem]; @q st.shared.u32 [smem+8], 1;" +
               wait_for_phase + "ld.shared.u32 r, [smem+8];"),
      "race"));
}

TEST_CASE("blocks need a fence and a flag to share global memory") {
  const Launch two = {.threads = 1, .blocks = 2};
  const std::string read_after_flag =
      "@q ret; spin: ld.acquire.gpu.u32 r, [out+4]; setp.eq.u32 q, r, 0; @q bra spin; ld.u32 r, "
      "[out];";
  check_needs(by_block(1, "st.u32 [out], 5"), "@q fence.acq_rel.gpu;",
              "@q st.relaxed.gpu.u32 [out+4], 1;" + read_after_flag, "race", two);
  CHECK(kinds_in(
            by_block(1, "st.u32 [out], 5") + "@q st.release.gpu.u32 [out+4], 1;" + read_after_flag,
            two)
            .empty());
  CHECK(kinds_in(by_block(1, "st.u32 [out], 5") + "@q membar.cta; @q st.volatile.u32 [out+4], 1;" +
                     read_after_flag,
                 two) == "race");
  CHECK(kinds_in("st.global.u32 [out], b;", two) == "race");
  CHECK(kinds_in("atom.cta.global.add.u32 r, [out], 1;", two) == "race");
  CHECK(run_body("atom.global.add.u32 r, [out], 1;", {.blocks = 5}).at(0) == 320);
}

TEST_CASE("distributed shared memory needs cluster barriers") {
  const Launch pair = {.threads = 1, .blocks = 2, .cluster = 2};
  const std::string to_partner =
      "xor.b32 r, b, 1; mapa.shared::cluster.u32 r, smem, r; st.shared::cluster.u32 [r], 1;";
  const std::string relaxed = "barrier.cluster.arrive.relaxed; barrier.cluster.wait;";
  check_needs(to_partner + relaxed, cluster_barrier, "ld.shared.u32 r, [smem];", "race", pair);
  check_needs(cluster_barrier + to_partner, relaxed, "", "barrier", pair);
  CHECK(has(finding_in(to_partner, pair), "exited"));
}

TEST_CASE("a buffer is not touched while a copy is in flight") {
  const Launch one = {.threads = 1};
  const std::string read = "ld.shared.u32 r, [smem+16];";
  const std::string copy = "cp.async.cg.shared.global [smem+16], [out], 16;";
  check_needs(copy + "cp.async.commit_group;", "cp.async.wait_group 0;", read, "in-flight", one);
  check_needs(copy, "cp.async.commit_group;", "cp.async.wait_group 0;" + read, "in-flight", one);
  const std::string by_first = "setp.eq.u32 q, t, 0; @q " + copy + "cp.async.wait_all;";
  CHECK(kinds_in(by_first + read) == "in-flight");
  CHECK(kinds_in(by_first + "bar.sync 0;" + read).empty());

  const std::string load =
      "mbarrier.init.shared.b64 [smem], 1; mbarrier.arrive.expect_tx.shared.b64 _, [smem], 16;"
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [smem+16], [out], 16, "
      "[smem];";
  check_needs(load, wait_for_phase, read, "in-flight", one);
  check_needs(load, wait_for_phase, "", "in-flight", one);

  const std::string write = "st.shared.v4.u32 [smem], {t, t, t, t};";
  const std::string store =
      "cp.async.bulk.global.shared::cta.bulk_group [out], [smem], 16; cp.async.bulk.commit_group;";
  const std::string wait = "cp.async.bulk.wait_group.read 0;";
  check_needs(write + "fence.proxy.async;" + store, wait, "st.shared.u32 [smem], 1;" + wait,
              "in-flight", one);
  check_needs(write, "fence.proxy.async;", store + wait, "proxy-fence", one);
}

TEST_CASE("wgmma needs its fence and its wait") {
  const Launch group = {.threads = 128, .functions = ".shared .align 128 .b8 tile[128];"};
  const std::string start =
      ".reg .f32 d<4>; and.b32 r, t, 31; mad.lo.u32 r, r, 4, tile; st.shared.u32 [r], 0;"
      "mov.u32 r, tile; shr.u32 r, r, 4; cvt.u64.u32 w, r;";
  const std::string publish = "fence.proxy.async; bar.sync 0;";
  const std::string fence = "wgmma.fence.sync.aligned;";
  const std::string product =
      "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {d0, d1, d2, d3}, w, w, 0, 1, 1, 0, 0;"
      "wgmma.commit_group.sync.aligned;";
  const std::string wait = "wgmma.wait_group.sync.aligned 0;";
  check_needs(start + publish, fence, product + wait, "in-flight", group);
  check_needs(start + publish + fence + product + wait + "mov.f32 d0, 1.0;", fence, product + wait,
              "in-flight", group);
  check_needs(start + publish + fence + product, wait, "add.f32 d0, d0, d1;", "in-flight", group);
  check_needs(start + publish + fence + product, wait,
              "bar.sync 0; st.shared.u32 [tile], 1;" + wait, "in-flight", group);
  check_needs(start, "fence.proxy.async;", "bar.sync 0;" + fence + product + wait, "proxy-fence",
              group);
}

}  // namespace
}  // namespace warpsmith::test
