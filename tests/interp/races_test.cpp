// Each rule of ordering, with the code that keeps it and the code that breaks it.
#include <algorithm>

#include "interp/snippets.hpp"

namespace warpsmith::test {
namespace {

constexpr const char* cluster_barrier = "barrier.cluster.arrive; barrier.cluster.wait;";
constexpr const char* wait_for_phase =
    "again: mbarrier.try_wait.parity.shared.b64 q, [smem], 0; @!q bra again;";

TEST_CASE("a race in shared memory names both accesses") {
  const std::string finding = finding_in(by_thread(0, "st.shared.u32 [smem], 1") + "\n" +
                                         by_thread(40, "ld.shared.u32 r, [smem]") + use_r);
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
               wait_for_phase + "ld.shared.u32 r, [smem+8];" + use_r),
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
                     read_after_flag + use_r,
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
  const std::string init = "mbarrier.init.shared.b64 [smem], 1;";
  const std::string arrival =
      "xor.b32 r, b, 1; mapa.shared::cluster.u32 r, smem, r;"
      "mbarrier.arrive.shared::cluster.b64 _, [r];" +
      relaxed;
  CHECK(kinds_in(init + "fence.mbarrier_init.release.cluster;" + relaxed + arrival, pair).empty());
  CHECK(kinds_in(init + relaxed + arrival, pair) == "(race)");
  CHECK(kinds_in(relaxed + init + arrival, pair) != "(race)");
}

TEST_CASE("a buffer is not touched while a copy is in flight") {
  const Launch one = {.threads = 1};
  const std::string read = "ld.shared.u32 r, [smem+16];";
  const std::string copy = "cp.async.cg.shared.global [smem+16], [out], 16;";
  check_needs(copy + "cp.async.commit_group;", "cp.async.wait_group 0;", read, "in-flight", one);
  check_needs(copy, "cp.async.commit_group;", "cp.async.wait_group 0;" + read, "in-flight", one);
  const std::string by_first = "setp.eq.u32 q, t, 0; @q " + copy + "cp.async.wait_all;";
  CHECK(kinds_in(by_first + read + use_r) == "in-flight");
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

TEST_CASE("a barrier orders global memory within a block") {
  check_needs(by_thread(0, "st.global.u32 [out], 1"), "bar.sync 0;", "ld.global.u32 r, [out];",
              "race");
  check_needs("ld.global.u32 r, [out];", "bar.sync 0;", by_thread(40, "st.global.u32 [out], 1"),
              "race");
  CHECK(kinds_in("st.global.u32 [out], t;") == "race");
  CHECK(kinds_in("atom.cta.global.add.u32 r, [out], 1;").empty());
}

TEST_CASE("a flag with block scope orders the threads of a block") {
  check_needs(by_thread(0, "st.u32 [out], 5"), "@q membar.cta;",
              "@q st.relaxed.cta.u32 [out+4], 1; spin: ld.relaxed.cta.u32 r, [out+4];"
              "setp.eq.u32 q, r, 0; @q bra spin; ld.u32 r, [out];",
              "race");
}

TEST_CASE("one reader among many that the writer has not waited for is a race") {
  const int careless = GENERATE(0, 17, 38);
  // Every block reads and then arrives, and the last to arrive writes.
  const std::string arrive = "atom.acq_rel.gpu.add.u32 s, [out+4], 1;";
  const std::string read = "ld.u32 r, [out];" + std::string(use_r);
  const std::string write = "setp.eq.u32 q, s, 39; @q st.u32 [out], 1;";
  const Launch many = {.threads = 1, .blocks = 40};
  CHECK(kinds_in(read + arrive + write, many).empty());
  CHECK(kinds_in(read + arrive + by_block(careless, "ld.u32 r, [out]") + use_r + write, many) ==
        "race");
}

TEST_CASE("a plain access races with an atomic, unless it opens a compare-and-swap") {
  const Launch two = {.threads = 1, .blocks = 2};
  for (const std::uint64_t seed : {0, 1}) {
    const Launch seeded = {.threads = 1, .blocks = 2, .options = {.seed = seed}};
    CHECK(kinds_in(by_block(0, "st.u32 [out], 0") + "red.add.u32 [out], 0;", seeded) == "race");
  }
  CHECK(has(finding_in("ld.u32 r, [out]; red.add.u32 [out], r;", two), "[race]"));
  const std::string swap_loop =
      "ld.u32 r, [out]; again: add.u32 s, r, 1; atom.cas.b32 s, [out], r, s;"
      "setp.ne.u32 q, s, r; mov.u32 r, s; @q bra again;";
  CHECK(run_body(swap_loop, {.blocks = 2}).at(0) == 128);
}

TEST_CASE("the thread that draws the last ticket may reset the counter with a plain store") {
  const auto reset_by = [](int ticket, const std::string& counter) {
    return "atom.add.u32 r, [" + counter + "], 1; setp.eq.u32 q, r, " + std::to_string(ticket) +
           "; @q st.u32 [" + counter + "], 0;";
  };
  const std::string in_shared =
      "st.shared.u32 [smem], 0; bar.sync 0; mov.u64 w, smem; cvta.shared.u64 w, w;";
  for (const std::uint64_t seed : {0, 1}) {
    const Launch blocks = {.threads = 1, .blocks = 40, .options = {.seed = seed}};
    CHECK(kinds_in(reset_by(39, "out"), blocks).empty());
    CHECK(kinds_in(reset_by(38, "out"), blocks) == "race");
    const Launch warps = {.threads = 64, .options = {.seed = seed}};
    CHECK(kinds_in(in_shared + reset_by(63, "w"), warps).empty());
    CHECK(has(finding_in(in_shared + reset_by(0, "w"), warps), "[race]"));
  }
  // A block that only happens to run last has observed nothing.
  CHECK(kinds_in("atom.add.u32 r, [out], 1;" + by_block(1, "st.u32 [out], 0"),
                 {.threads = 1, .blocks = 2}) == "race");
}

TEST_CASE("volatile does not stand in for a barrier") {
  const std::string write =
      "st.shared.u32 [smem], 0; bar.sync 0;" + by_thread(0, "st.volatile.shared.u32 [smem], 1");
  const auto read_by = [](int thread) {
    return by_thread(thread, "ld.volatile.shared.u32 s, [smem]") + "@q st.u32 [out], s;";
  };
  check_needs(write, "bar.sync 0;", read_by(40), "race");
  check_needs(write, "bar.warp.sync -1;", read_by(1), "(race)");
  CHECK(
      kinds_in(write + "spin: ld.volatile.shared.u32 r, [smem]; setp.eq.u32 q, r, 0; @q bra spin;")
          .empty());
}

TEST_CASE("a race whose value is never used is a warning under every schedule") {
  const std::string race = "st.shared.u32 [smem], 0; bar.sync 0; ld.shared.u32 r, [smem];" +
                           by_thread(0, "st.shared.u32 [smem], 1") + "add.u32 r, r, 1;";
  for (const std::uint64_t seed : {0, 1, 2, 3}) {
    const Launch launch = {.options = {.seed = seed}};
    CHECK(std::ranges::count(findings_in(race, launch), Severity::error, &Diagnostic::severity) ==
          0);
    CHECK(has(kinds_in(race, launch), "(race)"));
    CHECK(has(finding_in(race + use_r, launch), "[race]"));
  }
}

TEST_CASE("a load's value is followed however many other loads there are") {
  std::string body = "st.shared.v2.u32 [smem], {0, 0}; bar.sync 0;";
  for (int i = 0; i < 200; ++i) {
    body += "ld.shared.u32 r, [smem+4];" + std::string(use_r);
  }
  body += by_thread(40, "ld.shared.u32 s, [smem]") + by_thread(0, "st.shared.u32 [smem], 1");
  CHECK(kinds_in(body) == "(race)");
  CHECK(kinds_in(body + "mov.u32 r, s;" + use_r) == "race");
}

TEST_CASE("ld.global.nc must not read what the launch wrote") {
  const std::string write = by_thread(0, "st.global.u32 [out], 1") + "bar.sync 0;";
  CHECK(kinds_in(write + "ld.global.nc.u32 r, [out];" + use_r) == "(race)");
  CHECK(kinds_in("ld.global.nc.u32 r, [out]; bar.sync 0;" + write + use_r).empty());
}

TEST_CASE("a bulk copy needs a proxy fence for global memory and before a refill") {
  const Launch one = {.threads = 1};
  const std::string init = "mbarrier.init.shared.b64 [smem], 1;";
  const std::string load =
      "mbarrier.arrive.expect_tx.shared.b64 _, [smem], 16; cp.async.bulk.shared::cluster.global."
      "mbarrier::complete_tx::bytes [smem+16], [out], 16, [smem];" +
      std::string(wait_for_phase);
  check_needs(init + "st.global.u32 [out], 1; fence.proxy.async.shared::cta;",
              "fence.proxy.async.global;", load, "proxy-fence", one);
  check_needs(init + "st.shared.u32 [smem+16], 1; fence.proxy.async; ld.shared.u32 r, [smem+16];",
              "fence.proxy.async;", load, "(proxy-fence)", one);
}

TEST_CASE("two bulk stores to the same bytes race") {
  const std::string fill = by_thread(0, "st.shared.v4.u32 [smem], {1, 1, 1, 1}") +
                           "@q st.shared.v4.u32 [smem+16], {2, 2, 2, 2}; fence.proxy.async; "
                           "bar.sync 0;";
  const std::string store = "cp.async.bulk.global.shared::cta.bulk_group [out], ";
  const std::string wait = "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;";
  check_needs(fill + by_thread(0, store + "[smem], 16") + wait, "bar.sync 0;",
              by_thread(32, store + "[smem+16], 16") + wait, "in-flight");
  check_needs(fill + by_thread(0, store + "[smem], 16"), wait, "", "(in-flight)");
}

TEST_CASE("several threads may initialize an mbarrier alike") {
  const std::string use = "bar.sync 0; mbarrier.arrive.shared.b64 _, [smem];";
  const std::string first = by_thread(0, "mbarrier.init.shared.b64 [smem], 64");
  CHECK(kinds_in(first + by_thread(32, "mbarrier.init.shared.b64 [smem], 64") + use).empty());
  CHECK(kinds_in(first + by_thread(32, "mbarrier.init.shared.b64 [smem], 65") + use) == "race");
}

TEST_CASE("blocks that take a lock in turn see all that came before") {
  const std::string locked =
      "again: atom.cas.b32 r, [out], 0, 1; setp.ne.u32 q, r, 0; @q bra again; membar.gl;"
      "ld.u32 r, [out+4]; add.u32 r, r, 1; st.u32 [out+4], r;";
  const Launch many = {.threads = 1, .blocks = 700};
  check_needs(locked, "membar.gl;", "atom.exch.b32 s, [out], 0;", "race", many);
  CHECK(run_body(locked + "st.release.gpu.u32 [out], 0;", many).at(1) == 700);
}

TEST_CASE("a write that changes nothing is only a warning beside a read-only load") {
  const int writer = GENERATE(0, 1);
  const auto kinds_with = [&](const std::string& value) {
    return kinds_in("mov.u32 r, 0;" + by_block(writer, "st.u32 [out], " + value) +
                        by_block(1 - writer, "ld.global.nc.u32 r, [out]") + use_r,
                    {.threads = 1, .blocks = 2});
  };
  CHECK(kinds_with("0") == "(race)");
  CHECK(kinds_with("1") == "race");
}

TEST_CASE(
    "a relaxed flag lets other blocks overwrite what was read, but not read what was written") {
  // Each block waits for the one before it, and the last one touches the first one's word.
  const auto kinds_with = [](const std::string& first, const std::string& last) {
    return kinds_in("mov.u32 r, 0;" + by_block(0, first) + use_r +
                        "spin: ld.relaxed.gpu.u32 s, [out+4]; setp.ne.u32 q, s, b; @q bra spin;" +
                        by_block(2, last) + use_r +
                        "add.u32 s, b, 1; st.relaxed.gpu.u32 [out+4], s;",
                    {.threads = 1, .blocks = 3});
  };
  CHECK(kinds_with("ld.u32 r, [out]", "st.u32 [out], 1").empty());
  CHECK(kinds_with("st.u32 [out], 1", "ld.u32 r, [out]") == "race");
}

TEST_CASE("lanes that call one function with different masks do not meet in it") {
  const std::string body =
      "setp.lt.u32 q, t, 4; @!q bra second; call meet, (0xF);"
      "second: setp.lt.u32 q, t, 8; @q call meet, (0xFF); bar.warp.sync -1;";
  for (const std::uint64_t seed : {0, 1, 2, 3, 4, 5, 6, 7}) {
    CHECK(kinds_in(body, {.threads = 32,
                          .functions = ".func meet(.reg .b32 mask) { bar.warp.sync mask; }",
                          .options = {.seed = seed}})
              .empty());
  }
}

}  // namespace
}  // namespace warpsmith::test
