// Cluster launch control.
#include "interp/snippets.hpp"

namespace warpsmith::test {
namespace {

// The response is at smem+16. `x`, `y` and `z` start as the index of the cluster's first block.
constexpr const char* cancel_prologue =
    ".reg .b128 answer; .reg .b32 x, y, z, phase, rank; .reg .pred first, asks, more;"
    "mov.u32 phase, 0; mov.u32 rank, %cluster_ctarank; sub.u32 x, b, rank;"
    "mov.u32 y, %ctaid.y; mov.u32 z, %ctaid.z; setp.eq.u32 first, t, 0;"
    "setp.eq.and.u32 asks, rank, 0, first; @first mbarrier.init.shared.b64 [smem], 1;"
    "barrier.cluster.arrive; barrier.cluster.wait;\n";

constexpr const char* request =
    "@first mbarrier.arrive.expect_tx.shared.b64 _, [smem], 16;"
    "@asks clusterlaunchcontrol.try_cancel.async.shared::cta.mbarrier::complete_tx::bytes"
    ".multicast::cluster::all.b128 [smem+16], [smem];\n";

constexpr const char* await_response =
    "{ again: mbarrier.try_wait.parity.shared.b64 q, [smem], phase; @!q bra again; }"
    "xor.b32 phase, phase, 1;\n";

constexpr const char* read_response =
    "ld.shared.b128 answer, [smem+16];"
    "clusterlaunchcontrol.query_cancel.is_canceled.pred.b128 more, answer;"
    "clusterlaunchcontrol.query_cancel.get_first_ctaid.v4.b32.b128 {x, y, _, _}, answer;"
    "clusterlaunchcontrol.query_cancel.get_first_ctaid::z.b32.b128 z, answer;\n";

constexpr const char* release_slot =
    "fence.proxy.async::generic.release.sync_restrict::shared::cta.cluster;"
    "barrier.cluster.arrive.relaxed; barrier.cluster.wait;\n";

std::string stealing_loop(const std::string& work, const std::string& release = release_slot) {
  return cancel_prologue + ("next: " + (request + work)) + await_response + read_response +
         release + "@more bra next;";
}

Launch in_pairs(std::uint32_t blocks) {
  return {.blocks = blocks, .cluster = 2, .target = "sm_100a"};
}

// For each block of a grid of 10 by 3 by 4, one more than the flat index of the block that did its
// work. Work that is done twice is a race.
std::vector<std::uint32_t> workers(std::uint64_t seed, unsigned threads) {
  const std::string work =
      "mov.u32 r, %ctaid.z; mov.u32 s, %ctaid.y; mad.lo.u32 r, r, 3, s; mad.lo.u32 r, r, 10, b;"
      "add.u32 r, r, 1; mad.lo.u32 s, z, 3, y; mad.lo.u32 s, s, 10, x; add.u32 s, s, rank;"
      "mad.wide.u32 w, s, 4, out; @first st.u32 [w], r;";
  const Device device = strict_cpu({.seed = seed, .threads = threads});
  const Buffer out = device.upload(std::vector<std::uint32_t>(120));
  device.create_stream().launch(
      device.load(module_with(stealing_loop(work), {}, {}, "sm_100a")).function("k"),
      {.grid = {10, 3, 4}, .block = {64}, .cluster = {2}}, {out.data()});
  return out.download<std::uint32_t>();
}

TEST_CASE("a cancelled cluster never runs, and another does its work") {
  for (const std::uint64_t seed : {0, 1, 2, 7}) {
    INFO("seed " << seed);
    const std::vector<std::uint32_t> found = workers(seed, 1);
    int own = 0;
    for (std::uint32_t block = 0; block < found.size(); ++block) {
      REQUIRE(found[block] != 0);
      const std::uint32_t worker = found[block] - 1;
      CHECK(worker <= block);
      CHECK(worker % 2 == block % 2);
      CHECK(found[worker] == worker + 1);
      own += worker == block ? 1 : 0;
    }
    CHECK(own > 2);
    CHECK(own < 60);
    CHECK(workers(seed, 4) == found);
  }
}

TEST_CASE("a cluster that ran ahead on another host thread leaves no trace if it is cancelled") {
  const std::string body = cancel_prologue +
                           ("mad.wide.u32 w, b, 4, out; st.u32 [w], 1;" + by_block(3, "bra ask")) +
                           "ret; ask:" + request + await_response;
  std::vector<std::uint32_t> ran(16, 1);
  ran[4] = 0;
  for (const unsigned threads : {1, 4}) {
    CHECK(run_body(
              body,
              {.threads = 1, .blocks = 16, .options = {.threads = threads}, .target = "sm_100a"}) ==
          ran);
  }
}

TEST_CASE("no cluster of a cooperative launch can be cancelled") {
  const std::string body = stealing_loop("mad.wide.u32 w, x, 4, out; st.u32 [w], b;");
  CHECK(run_body(body, {.threads = 1, .blocks = 4, .cooperative = true, .target = "sm_100a"})[3] ==
        3);
}

TEST_CASE("the undefined uses of cluster launch control are reported") {
  const std::string asked = std::string(cancel_prologue) + request;
  const std::string answered = asked + await_response + read_response + release_slot;
  CHECK(kinds_in(answered, in_pairs(2)).empty());
  CHECK(has(finding_in(answered + request, in_pairs(2)),
            "after the block has seen such a request fail"));
  CHECK(has(finding_in(answered + "st.u32 [out], x;", in_pairs(2)), "a try_cancel that failed"));
  CHECK(kinds_in(asked + read_response + await_response, {.threads = 1, .target = "sm_100a"}) ==
        "in-flight");
  CHECK(has(finding_in(asked, in_pairs(2)), "exit"));
  CHECK(
      has(finding_in(cancel_prologue + by_block(1, "ret") + request + await_response, in_pairs(2)),
          "exit"));
  CHECK(has(
      finding_in(answered + "mov.b128 answer, {out, out};"
                            "clusterlaunchcontrol.query_cancel.is_canceled.pred.b128 q, answer;",
                 in_pairs(2)),
      "does not hold a response"));
}

TEST_CASE("the slot of a response is reused only after its readers have released it") {
  CHECK(kinds_in(stealing_loop(""), in_pairs(8)).empty());
  CHECK(kinds_in(stealing_loop("", "barrier.cluster.arrive; barrier.cluster.wait;"), in_pairs(8)) ==
        "(proxy-fence)");
  CHECK(has(kinds_in(stealing_loop("", "fence.proxy.async; bar.sync 0;"), in_pairs(8)), "race"));
}

}  // namespace
}  // namespace warpsmith::test
