// The rules on which threads must run an instruction together, and in which phase.
#include <set>

#include "interp/snippets.hpp"

namespace warpsmith::test {
namespace {

// Runs the first text in the threads below `first`, and the second in the others.
std::string in_branches(int first, const std::string& low, const std::string& high) {
  return "{ setp.ge.u32 q, t, " + std::to_string(first) + "; @q bra high;\n" + low +
         " bra end;\nhigh: " + high + "\nend: }\n";
}

void check_kinds(const std::string& body, const std::string& kinds, Launch launch = {}) {
  for (const std::uint64_t seed : {0, 1, 2, 3, 4, 5}) {
    INFO(body << "\nseed " << seed);
    launch.options.seed = seed;
    const std::string found = kinds_in(body, launch);
    CHECK(found.substr(0, found.find(' ')) == kinds);
  }
}

TEST_CASE("a warp must not reach a named barrier again before it resets") {
  const std::string wait = "bar.sync 1, 64;";
  const std::string arrive = "bar.arrive 1, 64;";
  const std::string meet = "bar.sync 2, 64;";
  check_kinds(in_branches(32, wait + wait, arrive + arrive), "barrier");
  check_kinds(in_branches(32, wait + meet + wait, arrive + meet + arrive), "");
  check_kinds(arrive + wait, "(barrier)", {.threads = 32});
}

TEST_CASE("an aligned barrier must be the same instruction in the whole block") {
  check_kinds(in_branches(32, "bar.sync 0;", "bar.sync 0;"), "(barrier)");
  check_kinds(in_branches(16, "bar.sync 0;", "bar.sync 0;"), "(barrier)", {.threads = 32});
  check_kinds(in_branches(16, "barrier.sync 0;", "barrier.sync 0;"), "");
  check_kinds(in_branches(32, "bar.sync 1, 64;", "bar.sync 1, 64;"), "");
  check_kinds("setp.lt.u32 q, t, 16; @q bar.sync 0;", "barrier");
}

TEST_CASE("threads may exit before a barrier, but not go around it") {
  const int staying = GENERATE(16, 32);
  const std::string store = "st.shared.u32 [smem], 1;";
  check_kinds(in_branches(staying, "bar.sync 0;", store + "ret;") + store, "");
  check_kinds(in_branches(staying, "bar.sync 0;", "") + store, "(barrier)");
}

TEST_CASE("setmaxnreg takes its registers from the block's pool") {
  const Launch launch = {.threads = 256, .directives = ".maxnreg 128"};
  const std::string lower = "setmaxnreg.dec.sync.aligned.u32 40;";
  const auto raise = [](int count) {
    return "setmaxnreg.inc.sync.aligned.u32 " + std::to_string(count) + ";";
  };
  check_kinds(in_branches(128, raise(216), lower), "", launch);
  check_kinds(in_branches(128, raise(224), lower), "deadlock", launch);
  check_kinds(in_branches(128, raise(216), ""), "deadlock", launch);
  check_kinds(in_branches(64, lower, ""), "barrier", launch);
  check_kinds(in_branches(1, lower, ""), "barrier", launch);
  check_kinds(in_branches(32, lower, "setmaxnreg.dec.sync.aligned.u32 24;"), "(barrier)", launch);
  check_kinds(lower + raise(32), "operand", launch);
  CHECK(has(finding_in(raise(136), launch), "enough registers for it to have 136"));

  const std::string split = in_branches(128, lower, raise(232));
  check_kinds(split, "", {.threads = 384, .directives = ".maxntid 384 .minnctapersm 1"});
  check_kinds(split, "(launch-bounds)", {.threads = 384, .directives = ".maxntid 384"});
}

TEST_CASE("a shuffle from a lane that is not there gives an undefined value") {
  const std::string shuffle =
      "setp.ge.u32 q, t, 16; @q ret; shfl.sync.down.b32 r, t, 8, 31, -1; setp.lt.u32 q, t, 8;";
  check_kinds(shuffle + use_r, "uninitialized");
  check_kinds(shuffle + "selp.u32 r, r, 0, q;" + use_r, "");
}

TEST_CASE("a wait for the wrong phase is named as such") {
  const auto consumer_with = [](const std::string& parity) {
    return by_thread(0, "mbarrier.init.shared.b64 [smem], 1") + "bar.sync 0;" +
           in_branches(32,
                       "again: mbarrier.try_wait.parity.shared.b64 q, [smem], " + parity +
                           "; @!q bra again; ld.shared.u32 r, [smem+8];" + use_r,
                       by_thread(32, "st.shared.u32 [smem+8], 1") +
                           "@q mbarrier.arrive.shared.b64 _, [smem];");
  };
  check_kinds(consumer_with("0"), "");
  // The wait either returns too early, or misses the phase and then hangs.
  std::set<FindingKind> kinds;
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    const Diagnostic finding = findings_in(consumer_with("1"), {.options = {.seed = seed}}).at(0);
    CHECK(has(to_string(finding), "asks for parity 1"));
    kinds.insert(finding.kind);
  }
  CHECK(kinds == std::set{FindingKind::barrier, FindingKind::deadlock});
}

TEST_CASE("a wait whose result is ignored orders nothing") {
  const auto after_wait = [](const std::string& then) {
    return "mbarrier.init.shared.b64 [smem], 1; mbarrier.arrive.expect_tx.shared.b64 _, [smem], 16;"
           "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [smem+16], [out], 16,"
           "[smem]; { .reg .pred done; again: mbarrier.try_wait.parity.shared.b64 done, [smem], "
           "0;" +
           then + "}" + use_r;
  };
  const std::string load = "ld.shared.u32 r, [smem+16];";
  check_kinds(after_wait("@!done bra again;" + load), "", {.threads = 1});
  check_kinds(after_wait("@done " + load), "", {.threads = 1});
  check_kinds(after_wait(load), "in-flight", {.threads = 1});
}

TEST_CASE("a copy in flight is blamed only on a wait for its own mbarrier") {
  const auto after_wait_on = [](const std::string& mbarrier) {
    return finding_in(
        "mbarrier.init.shared.b64 [smem], 1; mbarrier.init.shared.b64 [smem+8], 1;"
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [smem+16], [out], 16, "
        "[smem]; mbarrier.try_wait.parity.shared.b64 q, [" +
            mbarrier +
            "], 1; @!q trap;"
            "ld.shared.u32 r, [smem+16];" +
            use_r,
        {.threads = 1});
  };
  CHECK(has(after_wait_on("smem"), "asks for parity 1"));
  const std::string other = after_wait_on("smem+8");
  CHECK(has(other, "[in-flight]"));
  CHECK(!has(other, "asks for parity"));
}

}  // namespace
}  // namespace warpsmith::test
