#include "rows/reduction.hpp"

#include <algorithm>

#include "warpsmith/ptx/hopper.hpp"

namespace warpsmith::kernels::rows {
namespace {

// A buffer has a slot per warp, a slot per block, and an mbarrier. Successive reductions alternate
// between two buffers. That is safe because no thread can start reduction t + 2 until all have sent
// their part of t + 1, and so have finished reading t.
constexpr int slot_bytes = 8;
constexpr int block_slots_at = most_block_threads / warp_size * slot_bytes;
constexpr int mbarrier_at = block_slots_at + most_cluster_blocks * slot_bytes;
constexpr int buffer_bytes = mbarrier_at + 8;

ptx::Mod vector_of(Regs values) {
  return values.size() == 2 ? ptx::Mod::v2 : ptx::Mod::none;
}

// Each group of `count` lanes reads all the slots, so no lane needs a neutral value.
void read_slots(ptx::Builder& k, Regs values, const Expr& slots, int count) {
  const Reg slot = k.let(ptx::tid.x % count * slot_bytes + slots);
  k << ptx::ld.shared[vector_of(values)][f32](values, mem(slot));
}

}  // namespace

void reduce_lanes(ptx::Builder& k, Reg value, const tile::Combine& combine, int lanes,
                  int nearest) {
  for (int distance = lanes / 2; distance >= nearest; distance /= 2) {
    const Reg other = k.reg(f32);
    k << ptx::shfl.sync.bfly.b32(other, value, distance, warp_size - 1, -1);
    k.set(value, combine(value, other));
  }
}

TeamReduction::TeamReduction(ptx::Builder& k, const Variant& variant)
    : k(k), row_threads_(variant.row_threads), blocks_(variant.cluster_blocks) {
  if (row_threads_ <= warp_size) {
    return;
  }
  buffers_ = k.shared(2 * buffer_bytes, slot_bytes, "partials");
  turn_ = k.let(0, "turn");
  if (blocks_ > 1) {
    k.if_(ptx::tid.x == 0, [&] {
      k << ptx::mbarrier.init.shared.b64(mem(buffers_, mbarrier_at), 1);
      k << ptx::mbarrier.init.shared.b64(mem(buffers_, buffer_bytes + mbarrier_at), 1);
      k << ptx::fence.mbarrier_init.release.cluster();
    });
    // The first exchange waits for this barrier, so the row's loads need not.
    k << ptx::barrier.cluster.arrive.relaxed();
  }
}

void TeamReduction::sum(Regs values) const {
  merge(values, [&](int lanes) {
    for (const Reg value : values) {
      reduce_lanes(k, value, std::plus(), lanes);
    }
  });
}

void TeamReduction::merge(Regs values, const Merge& merge_lanes) const {
  merge_lanes(std::min(row_threads_, warp_size));
  if (row_threads_ <= warp_size) {
    return;
  }
  const Reg buffer = k.let(turn_ % 2 * buffer_bytes + buffers_, "buffer");
  exchange_between_warps(values, buffer);
  merge_lanes(row_threads_ / warp_size);
  if (blocks_ > 1) {
    exchange_between_blocks(values, buffer);
    merge_lanes(blocks_);
  }
  k.set(turn_, turn_ + 1);
}

void TeamReduction::exchange_between_warps(Regs values, Reg buffer) const {
  const Reg slot = k.let(ptx::tid.x / warp_size * slot_bytes + buffer);
  k.when(ptx::tid.x % warp_size == 0) << ptx::st.shared[vector_of(values)][f32](mem(slot), values);
  k << ptx::bar.sync(0);
  read_slots(k, values, buffer, row_threads_ / warp_size);
}

// Thread b sends to block b. Unlike a releasing cluster barrier, st.async does not wait for earlier
// global stores. No block exits too early, because each waits for all the data sent to it.
void TeamReduction::exchange_between_blocks(Regs values, Reg buffer) const {
  k.when(turn_ == 0) << ptx::barrier.cluster.wait();
  k.when(ptx::tid.x == 0) << ptx::mbarrier.arrive.expect_tx.shared.b64(
      ptx::sink, mem(buffer, mbarrier_at), blocks_ * values.size() * size_of(f32));
  k.if_(ptx::tid.x < blocks_, [&] {
    const Reg remote = k.reg(u32, "remote");
    k << ptx::mapa.shared_cluster.u32(remote, buffer, k.let(ptx::tid.x));
    const Reg slot = k.let(ptx::cluster_ctarank * slot_bytes + remote);
    k << ptx::st.async.shared_cluster.mbarrier_complete_tx_bytes[vector_of(values)][f32](
        mem(slot, block_slots_at), values, mem(remote, mbarrier_at));
  });
  ptx::mbarrier_wait(k, buffer + mbarrier_at, turn_ / 2 % 2);
  read_slots(k, values, buffer + block_slots_at, blocks_);
}

}  // namespace warpsmith::kernels::rows
