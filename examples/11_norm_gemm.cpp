// C = rms_norm(A, weight) * B^T in one kernel. The arguments are those of the previous step.
//
// A row's scale is the same for all of its sums, so it is applied last. The main loop takes A
// through registers, where it adds up the squares and applies the weights.
#include "gemm_check.hpp"
#include "warpsmith/tile/hopper.hpp"

using namespace warpsmith;
using namespace warpsmith::tile;

namespace {

using Elements = const std::vector<Expr>&;

void norm_gemm(Builder& k) {
  constexpr int depth = 64;
  constexpr Shape own = {64, depth};  // A warpgroup's part of a slice of A.
  const View a = k.input("a", bf16, {symbol("M"), symbol("K")}, 16);
  const View b = k.input("b", bf16, {symbol("N"), symbol("K")}, 16);
  const View c = k.output("c", bf16, {symbol("M"), symbol("N")}, 16);
  const View weight = k.input("weight", bf16, {symbol("K")});
  const Expr epsilon = k.scalar("epsilon", f32);
  const Expr slices = k.value(u32, ceil_div(symbol("K"), depth));

  const TmaLoad a_tiles(k, a, SharedLayout(bf16, {128, depth}, Swizzle::bytes128));
  const TmaLoad b_tiles(k, b, SharedLayout(bf16, {256, depth}, Swizzle::bytes128),
                        {.multicast = 2});
  const TmaStore c_tiles(k, c, {64, 256});
  const Pipeline ring(k, {a_tiles, b_tiles}, {.stages = 4, .consumer_warps = 8});
  const TileSchedule tiles(k, c, {128, 256});

  const auto produce = [&] {
    ring.produce([&](const Pipeline::Producer& producer) {
      tiles.for_each_tile([&](const ScheduledTile& tile) {
        const Corner corner = tile.corner();
        k.for_(0, slices, 1, [&](Reg slice) {
          producer.load({{corner.row, slice * depth}, {corner.column, slice * depth}});
        });
      });
    });
  };

  const auto consume = [&] {
    constexpr Scope scope = Scope::warpgroup;
    const Pipeline::Consumer stage = ring.consumer();
    const Tile b_rows = mma_operand(k, stage.tile(b_tiles));
    const TmaStore::Writer out = c_tiles.writer();
    tiles.for_each_tile([&](const ScheduledTile& tile) {
      const Tile sums = accumulator(k, scope, {64, 256});
      const Tile squares = accumulator(k, scope, own);
      k.for_(0, slices, 1, [&](Reg slice) {
        const Tile x = k.registers(bf16, wgmma_a(bf16, own));
        const Tile w = k.registers(bf16, wgmma_a(bf16, own));
        copy(k, scope, w, weight.broadcast(own.rows).tile(own, 0, slice));
        stage.wait();
        copy(k, scope, x, stage.tile(a_tiles).tile(own, k.warpgroup(), 0), {"ldmatrix"});
        map(k, scope, squares, {squares, x},
            [](Elements e) { return math::fma(cast(f32, e[1]), cast(f32, e[1]), e[0]); });
        map(k, scope, x, {x, w},
            [](Elements e) { return cast(bf16, cast(f32, e[0]) * cast(f32, e[1])); });
        // While this warpgroup waits, and then prepares its next A, the other one multiplies.
        mma_async(k, sums, x, b_rows);
        wait_for_mma(k);
        stage.release();
        stage.advance();
      });
      const Tile scales = reduce(k, scope, squares, Per::row, std::plus());
      map(k, scope, scales, {scales},
          [&](Elements e) { return math::rsqrt(e[0] / cast(f32, a.sizes[1]) + epsilon); });
      map(k, scope, sums, {sums, scales}, [](Elements e) { return e[0] * e[1]; });
      const Corner corner = tile.corner();
      out.store(sums, {corner.row + k.warpgroup() * 64, corner.column});
    });
    out.finish();
  };

  k.set_up();
  k.wait_for_previous_kernel();
  k.specialize({{.warpgroups = 1, .registers = 40, .body = produce},
                {.warpgroups = 2, .registers = 232, .body = consume}});
}

}  // namespace

int main(int argc, char** argv) {
  return check_gemm(argc, argv, [] { return build("norm_gemm", "sm_90a", 384, norm_gemm); });
}
