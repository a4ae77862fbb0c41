// C = A * B^T in bf16, as a persistent, warp-specialized kernel made of the parts for Hopper.
//
// The first argument names a device. A second names a file, in which the kernel is saved as a
// bundle.
#include "gemm_check.hpp"
#include "warpsmith/tile/hopper.hpp"

using namespace warpsmith;
using namespace warpsmith::tile;

namespace {

void fast_gemm(Builder& k) {
  constexpr int depth = 64;  // Of one slice of K.
  const View a = k.input("a", bf16, {symbol("M"), symbol("K")}, 16);
  const View b = k.input("b", bf16, {symbol("N"), symbol("K")}, 16);
  const View c = k.output("c", bf16, {symbol("M"), symbol("N")}, 16);
  const Expr slices = k.value(u32, ceil_div(symbol("K"), depth));

  // A block computes tiles of 128 x 256. Two blocks form a cluster, and each loads half of their B.
  const TmaLoad a_tiles(k, a, SharedLayout(bf16, {128, depth}, Swizzle::bytes128));
  const TmaLoad b_tiles(k, b, SharedLayout(bf16, {256, depth}, Swizzle::bytes128),
                        {.multicast = 2});
  const TmaStore c_tiles(k, c, {64, 256}, {.is_deferred = true});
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

  // Each of two warpgroups computes 64 rows, and stores its previous tile meanwhile.
  const auto consume = [&] {
    const Tile sums = accumulator(k, Scope::warpgroup, {64, 256});
    const Pipeline::Consumer stage = ring.consumer();
    const Tile a_rows = mma_operand(k, stage.tile(a_tiles).tile({64, depth}, k.warpgroup(), 0));
    const Tile b_rows = mma_operand(k, stage.tile(b_tiles));
    const TmaStore::Writer out = c_tiles.writer();
    tiles.for_each_tile([&](const ScheduledTile& tile) {
      const Reg slice = k.let(0, "slice");
      const auto take_slice = [&] {
        stage.wait();
        mma_async(k, sums, a_rows, b_rows, slice != 0);
        wait_for_mma(k, 1);  // This slice keeps the tensor cores busy. The one before is done.
        stage.release_previous(slice != 0);
        out.store_some(slice);
        stage.advance();
        k.set(slice, slice + 1);
      };
      k.do_while(take_slice, slice < slices);
      const Corner corner = tile.corner();
      wait_for_mma(k);
      stage.release_previous();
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
  return check_gemm(argc, argv, [] { return build("fast_gemm", "sm_90a", 384, fast_gemm); });
}
