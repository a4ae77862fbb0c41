// The parts for Hopper refuse, at the author's line, what would hang or be wrong on a GPU.
#include "tile/running.hpp"
#include "warpsmith/tile/hopper.hpp"

namespace warpsmith::test {
namespace {

using namespace tile;

void check_refused(const TileBody& body, std::string_view reason, const char* target = "sm_90a") {
  const Diagnostic error = refusal(target, body, 384);
  CHECK(has(error.message, reason));
  CHECK(has(to_string(error), "part_errors_test.cpp:"));
}

View matrix(Builder& k, const char* name = "a") {
  return k.output(name, f16, {symbol("M"), symbol("K")}, 16);
}

SharedLayout tile_layout() {
  return {f16, {128, 64}, Swizzle::bytes128};
}

TileBody with_roles(int producer, int consumers, int warpgroups = 2) {
  return [=](Builder& k) {
    k.specialize({{1, producer, [] {}}, {warpgroups, consumers, [] {}}});
  };
}

TEST_CASE("specialize checks the budget of registers") {
  check_refused(with_roles(40, 240), "add up to 520");
  check_refused(with_roles(40, 230), "a multiple of 8 from 24 to 256, not 230");
  check_refused(with_roles(0, 232), "to every role or to none");
  check_refused(with_roles(40, 232, 1), "the roles have 256 threads in all, but the block has 384");
  CHECK(has(build("test", "sm_90a", 384, with_roles(24, 240)).text, ".maxnreg 168"));
  CHECK_FALSE(has(build("test", "sm_90a", 384, with_roles(0, 0)).text, "maxnreg"));
}

TEST_CASE("a role cannot wait at a barrier of the whole block") {
  check_refused([](Builder& k) { k.specialize({{1, 0, [] {}}, {2, 0, [&] { k.barrier(); }}}); },
                "the other roles never reach");
}

TEST_CASE("a load must suit its tensor and its target") {
  check_refused([](Builder& k) { TmaLoad(k, matrix(k), tile_layout()); }, "needs sm_90", "sm_80");
  check_refused([](Builder& k) { TmaLoad(k, "x", tile_layout()); }, "has no tensor 'x'");
  check_refused([](Builder& k) { TmaLoad(k, matrix(k).slice(0, 8, 8), tile_layout()); },
                "a whole tensor");
  check_refused([](Builder& k) { TmaLoad(k, matrix(k), {bf16, {128, 64}, Swizzle::bytes128}); },
                "is f16, but the layout is of bf16");
  check_refused([](Builder& k) { TmaLoad(k, matrix(k), tile_layout(), {.multicast = 3}); },
                "powers of two");
}

TEST_CASE("parts must be declared and set up in order") {
  const auto late_multicast = [](Builder& k) {
    const View a = matrix(k);
    const TileSchedule tiles(k, a, {128, 64});
    TmaLoad(k, a, tile_layout(), {.multicast = 2});
  };
  check_refused(late_multicast, "declare a multicast before the schedule");
  const auto no_set_up = [](Builder& k) {
    Pipeline(k, {TmaLoad(k, matrix(k), tile_layout())}, {}).consumer();
  };
  check_refused(no_set_up, "call k.set_up()");
  const auto unfinished = [](Builder& k) {
    const TmaStore store(k, matrix(k), {64, 64});
    store.writer();
  };
  check_refused(unfinished, "call finish()");
}

TEST_CASE("a pipeline checks how its consumers use it") {
  const auto consumed = [](int warps, bool advances) -> TileBody {
    return [=](Builder& k) {
      const Pipeline ring(k, {TmaLoad(k, matrix(k), tile_layout())}, {.consumer_warps = warps});
      const auto consume = [&] {
        const Pipeline::Consumer stage = ring.consumer();
        stage.wait();
        k.if_(advances, [&] { stage.advance(); });
      };
      k.specialize({{1, 0, [] {}}, {2, 0, consume}});
    };
  };
  check_refused(consumed(4, true), "consumer_warps is 4, but 8 warps call consumer()");
  check_refused(consumed(8, false), "nothing calls advance()");
}

TEST_CASE("a multicast of the operand that the blocks do not share is refused") {
  const auto body = [](Builder& k) {
    const View a = matrix(k);
    const Pipeline ring(k, {TmaLoad(k, a, tile_layout(), {.multicast = 2})}, {});
    const TileSchedule tiles(k, a, {128, 64});
    k.set_up();
    ring.produce([&](const Pipeline::Producer& producer) {
      tiles.for_each_tile(
          [&](const ScheduledTile& tile) { producer.load({{tile.corner().row, 0}}); });
    });
  };
  check_refused(body, "gives its blocks different coordinates");
}

TEST_CASE("declaring parts emits only the loads of parameters") {
  const Program program = build("test", "sm_90a", 384, [](Builder& k) {
    const View a = matrix(k);
    const TmaStore store(k, matrix(k, "c"), {64, 64});
    const Pipeline ring(k, {TmaLoad(k, a, tile_layout(), {.multicast = 2})}, {});
    const TileSchedule tiles(k, a, {128, 64});
  });
  CHECK(count_mnemonics(program.text, {"mbarrier", "prefetch", "bar", "cp.", "mapa"}).empty());
  CHECK(program.signature.cluster.x == 2);
}

}  // namespace
}  // namespace warpsmith::test
