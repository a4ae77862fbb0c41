// The GEMM of step 10 on Blackwell, where the sums are in tensor memory and two blocks multiply as
// one.
//
// The arguments are those of step 10.
#include "gemm_check.hpp"
#include "warpsmith/tile/blackwell.hpp"

using namespace warpsmith;
using namespace warpsmith::tile;

namespace {

void blackwell_gemm(Builder& k) {
  constexpr int depth = 64;  // Of one slice of K.
  const View a = k.input("a", bf16, {symbol("M"), symbol("K")}, 16);
  const View b = k.input("b", bf16, {symbol("N"), symbol("K")}, 16);
  const View c = k.output("c", bf16, {symbol("M"), symbol("N")}, 16);
  const Expr slices = k.value(u32, ceil_div(symbol("K"), depth));

  // Each block of a pair holds half of B, so more stages fit than on Hopper.
  const TmaLoad a_tiles(k, a, SharedLayout(bf16, {128, depth}, Swizzle::bytes128),
                        {.pair = PairOperand::a});
  const TmaLoad b_tiles(k, b, SharedLayout(bf16, {256, depth}, Swizzle::bytes128),
                        {.pair = PairOperand::b});
  const TmaStore c_tiles(k, c, {128, 64});
  const Pipeline ring(k, {a_tiles, b_tiles}, {.stages = 6, .feeds_tcgen05 = true});
  const TensorMemory memory(k, {.is_paired = true});
  const AccumulatorRing accumulators(memory, {128, 256});
  const TileSchedule tiles(k, c, {128, 256});

  const auto load = [&](const Pipeline::Producer& producer) {
    tiles.for_each_tile([&](const ScheduledTile& tile) {
      const Corner corner = tile.corner();
      k.for_(0, slices, 1, [&](Reg slice) {
        producer.load({{corner.row, slice * depth}, {corner.column, slice * depth}});
      });
    });
  };

  // One thread of the even block issues the pair's products, and never waits for them.
  const auto multiply = [&] {
    const Pipeline::Consumer stage = ring.consumer();
    const AccumulatorRing::Producer accumulator = accumulators.producer();
    tiles.for_each_tile([&](const ScheduledTile&) {
      const TmemTile sums = accumulator.acquire();
      k.for_(0, slices, 1, [&](Reg slice) {
        stage.wait();
        mma_async(k, sums, stage.tile(a_tiles), stage.tile(b_tiles), slice != 0);
        stage.release();  // This arrives once the product has read the stage.
        stage.advance();
      });
      accumulator.commit();
    });
  };

  // A warpgroup stores one accumulator, 64 columns at a time, while the other one fills.
  const auto store = [&] {
    const AccumulatorRing::Consumer accumulator = accumulators.consumer();
    const TmaStore::Writer out = c_tiles.writer();
    tiles.for_each_tile([&](const ScheduledTile& tile) {
      const Corner corner = tile.corner();
      const TmemTile sums = accumulator.acquire();
      for (int column = 0; column < 256; column += 64) {
        const Tile part = tmem_load(k, sums.columns(column, 64));
        if (column + 64 == 256) {
          accumulator.release();  // It can be refilled while its last part is stored.
        }
        out.store(part, {corner.row, corner.column + column});
      }
    });
    out.finish();
  };

  const auto load_and_multiply = [&] {
    ring.produce(load);
    memory.issue(multiply);
  };
  k.set_up();
  k.wait_for_previous_kernel();
  k.specialize({{.body = load_and_multiply}, {.body = store}});
  memory.free();
}

}  // namespace

int main(int argc, char** argv) {
  return check_gemm(argc, argv,
                    [] { return build("blackwell_gemm", "sm_100a", 256, blackwell_gemm); });
}
