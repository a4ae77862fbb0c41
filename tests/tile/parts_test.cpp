// A user's GEMM, made of the parts for Hopper in each way that they combine.
#include "kernels/inspect.hpp"
#include "tile/user_gemm.hpp"
#include "warpsmith/tile/hopper.hpp"

namespace warpsmith::test {
namespace {

using namespace tile;

constexpr Shape block_tile = {128, 64};
constexpr int slice_depth = 64;

struct Recipe {
  Type out = f32;
  Shape cluster = {1, 1};
  TmaStoreOptions store = {};
  std::optional<int> stream_k_blocks = {};
  bool has_a_in_registers = false;
  bool forgets_last_release = false;
};

class UserGemm {
 public:
  UserGemm(Builder& k, const Recipe& recipe) : k(k), recipe_(recipe) {}

  void build() const {
    const View a = k.input("a", f16, {symbol("M"), symbol("K")}, 16);
    const View b = k.input("b", f16, {symbol("N"), symbol("K")}, 16);
    const View c = k.output("c", recipe_.out, {symbol("M"), symbol("N")}, 16);
    const Shape cluster = recipe_.cluster;
    const TmaLoad a_tiles(k, a, layout(block_tile.rows),
                          {.multicast = cluster.columns, .multicast_stride = cluster.rows});
    const TmaLoad b_tiles(k, b, layout(block_tile.columns), {.multicast = cluster.rows});
    const TmaStore c_tiles(k, c, {64, block_tile.columns}, recipe_.store);
    const Pipeline ring(k, {a_tiles, b_tiles}, {.stages = 3, .consumer_warps = 8});
    const EitherSchedule tiles(k, c, block_tile, slice_depth, cluster, recipe_.stream_k_blocks);
    k.specialize({{1, 40, [&] { tiles.load_all(ring); }},
                  {2, 232, [&] { consume(tiles, ring, a_tiles, b_tiles, c_tiles); }}});
  }

 private:
  static SharedLayout layout(int rows) { return {f16, {rows, slice_depth}, Swizzle::bytes128}; }

  Tile as_operand(const Tile& a) const {
    if (!recipe_.has_a_in_registers) {
      return a;
    }
    Tile held = k.registers(f16, wgmma_a(f16, a.shape));
    copy(k, Scope::warpgroup, held, a, {"ldmatrix"});
    return held;
  }

  void consume(const EitherSchedule& tiles, const Pipeline& ring, const TmaLoad& a,
               const TmaLoad& b, const TmaStore& c) const {
    const Tile sums = accumulator(k, Scope::warpgroup, {64, block_tile.columns});
    const Pipeline::Consumer stage = ring.consumer();
    const TmaStore::Writer out = c.writer();
    tiles.for_each_segment([&](const Segment& segment) {
      k.for_(0, segment.slices, 1, [&](Reg slice) {
        stage.wait();
        const Tile rows = as_operand(stage.tile(a).tile({64, slice_depth}, k.warpgroup(), 0));
        mma_async(k, sums, rows, stage.tile(b), slice != 0);
        wait_for_mma(k, recipe_.has_a_in_registers ? 0 : 1);
        stage.release_previous(slice != 0);
        out.store_some(slice);
        stage.advance();
      });
      wait_for_mma(k);
      stage.release_previous(!recipe_.forgets_last_release);
      tiles.finish(segment, sums, [&] {
        const Corner corner = segment.corner();
        out.store(sums, {corner.row + k.warpgroup() * 64, corner.column});
      });
    });
    out.finish();
  }

  Builder& k;
  Recipe recipe_;
};

Program program_of(const Recipe& recipe) {
  return build("user_gemm", "sm_90a", 384, [&](Builder& k) { UserGemm(k, recipe).build(); });
}

void check_gemm(const Device& device, const Recipe& recipe, int m, int n, int depth) {
  check_user_gemm(device, program_of(recipe), recipe.out, {m, n}, depth);
}

TEST_ON_EVERY_HOPPER(stores_in_each_way, "a TmaStore clips a ragged tile in each of its modes") {
  check_gemm(device, {}, 150, 68, 72);
  check_gemm(device, {.out = f16, .store = {.buffers = 1}}, 150, 72, 72);
  check_gemm(device, {.out = f16, .store = {.is_deferred = true}}, 300, 200, 136);
}

TEST_ON_EVERY_HOPPER(multicasts_each_operand, "a pipeline counts the arrivals of a cluster") {
  for (const Shape cluster : {Shape{2, 1}, Shape{1, 2}, Shape{2, 2}}) {
    INFO(to_string(cluster));
    check_gemm(device, {.cluster = cluster}, 260, 132, 264);
  }
}

TEST_ON_EVERY_HOPPER(takes_a_from_registers, "mma_async takes A from registers") {
  check_gemm(device, {.has_a_in_registers = true}, 130, 68, 200);
}

TEST_ON_EVERY_HOPPER(streams_k, "stream-K is right for any number of blocks") {
  // Four tiles of five slices: whole waves, a partial wave, and blocks with one slice or none.
  for (const int blocks : {1, 2, 3, 7, 24}) {
    INFO(blocks << " blocks");
    check_gemm(device, {.stream_k_blocks = blocks}, 130, 68, 264);
  }
  check_gemm(device, {.stream_k_blocks = 2}, 100, 292, 136);
  check_gemm(device,
             {.out = f16, .cluster = {2, 1}, .store = {.is_deferred = true}, .stream_k_blocks = 6},
             260, 72, 264);
}

TEST_CASE("a user's GEMM assembles with no spill and no lost overlap") {
  NEEDS_TOOL("ptxas");
  check_assembles_cleanly(program_of({.cluster = {2, 2}}).text, "sm_90a");
  check_assembles_cleanly(program_of({.has_a_in_registers = true}).text, "sm_90a");
  check_assembles_cleanly(program_of({.stream_k_blocks = 132}).launches.back().program.text,
                          "sm_90a");
}

TEST_CASE("a TmaStore of 16-bit elements has no bank conflict") {
  const auto multiply = [](const Device& device) {
    check_gemm(device, {.out = f16}, 128, 64, 64);
  };
  CHECK(bank_conflicts_in(multiply) == 0);
}

TEST_CASE("a stage that is never released is reported by its barrier's name") {
  const Diagnostic finding = error_of([] {
    check_gemm(Device::cpu(), {.cluster = {2, 1}, .forgets_last_release = true}, 256, 64, 128);
  });
  CHECK(finding.kind == FindingKind::deadlock);
  CHECK(has(to_string(finding), "empty[1]"));
}

TEST_ON_EVERY_HOPPER(copies_by_stmatrix, "stmatrix stores a fragment, plain or transposed") {
  constexpr Shape shape = {64, 64};
  const Array x = Array::random(f16, {64, 64}, 1);
  for (const bool transposes : {false, true}) {
    const auto body = [&](Builder& k) {
      const Tile from = k.input("x", f16, {64, 64}).tile(shape, 0, 0);
      const Tile to = k.output("y", f16, {64, 64}).tile(shape, 0, 0);
      const Tile held = k.registers(f16, wgmma_accumulator(64));
      const Tile staging = k.shared(SharedLayout(f16, shape, Swizzle::bytes128));
      const Tile staged = transposes ? staging.transposed() : staging;
      copy(k, Scope::block, held, from);
      copy(k, Scope::block, staged, held, {"stmatrix"});
      k.barrier();
      copy(k, Scope::block, to, staged);
    };
    CHECK(Machine{"sm_90a", device}.run(128, {x, Array::filled(f16, {64, 64}, 0)}, body) ==
          x.values);
  }
}

}  // namespace
}  // namespace warpsmith::test
