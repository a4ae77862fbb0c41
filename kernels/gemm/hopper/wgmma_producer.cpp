// The warpgroup that loads. One of its threads does all the work.
#include "common/hopper_parts.hpp"
#include "gemm/hopper/split_k.hpp"
#include "gemm/hopper/wgmma_block.hpp"

namespace warpsmith::kernels::gemms {
namespace {

using Cursor = ptx::MbarrierRing::Cursor;

void load_tile(const WgmmaBlock& block, Cursor at, const Depth& depth) {
  ptx::Builder& k = block.k;
  const Tile tile = block.schedule.tile();
  const TmaOperand::Loads left = block.left.loads(tile, block.schedule);
  const TmaOperand::Loads right = block.right.loads(tile, block.schedule);
  const Reg slice = k.let(0, "slice");
  const auto load_slice = [&] {
    block.ring.wait_empty(at);
    const Reg full = k.let(block.ring.full(at.stage));
    k << ptx::mbarrier.arrive.expect_tx.shared_cta.b64(ptx::sink, mem(full), block.stage_bytes);

    const Expr index = depth.first ? slice + *depth.first : Expr(slice);
    const Reg start = k.let(index * block.variant.slice_k());
    const Reg stage = k.let(at.stage * block.stage_bytes + block.stages);
    for (int layer = 0; layer < layers_in_stage(block.config); ++layer) {
      const Reg along_k = layer == 0 ? start : k.let(start + layer * block.variant.layer_k());
      const int offset = layer * block.layer_bytes;
      block.left.load(left, along_k, mem(stage, offset), full);
      block.right.load(right, along_k, mem(stage, offset + block.left.bytes()), full);
    }
    block.ring.advance(at);
    k.set(slice, slice + 1);
  };
  k.do_while(load_slice, slice < depth.count);
}

// A block must not exit while other blocks' consumers may still arrive on its barriers.
void wait_until_all_empty(const WgmmaBlock& block, Cursor at) {
  block.k.for_(0, block.stage_count, 1, [&](Reg /*stage*/) {
    block.ring.wait_empty(at);
    block.ring.advance(at);
  });
}

void load_all_tiles(const WgmmaBlock& block) {
  const Cursor at = block.ring.producer();
  if (is_persistent(block.config)) {
    block.schedule.for_each_tile([&] { load_tile(block, at, block.whole_depth()); });
  }
  if (block.config.splits > 1) {
    block.schedule.with_split_tile([&] { load_tile(block, at, block.split_depth()); });
  }
  if (block.sharers() > 1) {
    wait_until_all_empty(block, at);
  }
}

}  // namespace

void produce(const WgmmaBlock& block) {
  ptx::Builder& k = block.k;
  k.comment("Producer");
  if (block.trades_registers()) {
    k << ptx::setmaxnreg.dec.sync.aligned.u32(block.producer_registers());
  }
  k.if_(block.warp == 0, [&] { in_elected_lane(k, [&] { load_all_tiles(block); }); });
  if (block.config.splits > 1) {
    block.schedule.with_split_tile([&] { attend_exchange(k); });
  }
}

}  // namespace warpsmith::kernels::gemms
