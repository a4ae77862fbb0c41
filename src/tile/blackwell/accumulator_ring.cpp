// The barriers order only tcgen05 instructions, so as in the PTX manual's patterns, their accesses
// are relaxed, at the scope of the cluster, and between a pair of `tcgen05.fence`.
#include "warpsmith/tile/accumulator_ring.hpp"

#include <fmt/core.h>

#include "tile/blackwell/tcgen05.hpp"

namespace warpsmith::tile {

struct AccumulatorRing::State {
  Builder& k;
  TensorMemory memory;
  TmemTile all;
  AccumulatorRingOptions options;
  std::optional<ptx::MbarrierRing> ring = {};

  // How the kernel uses it
  int consuming_warps = 0;
  bool is_shared_out = false;  // Whether only some of those warps may consume it.
  bool is_committed = false;

  void check_use(Location where) const {
    require_part(is_shared_out || consuming_warps == 0 || consuming_warps == options.consumer_warps,
                 fmt::format("consumer_warps is {}, but {} warps call consumer()",
                             options.consumer_warps, consuming_warps),
                 where);
    require_part(is_committed || consuming_warps == 0,
                 "the consumers of this ring would wait forever, because nothing calls commit()",
                 where);
  }

  TmemTile acquire(const Expr& barrier, ptx::MbarrierRing::Cursor at) const {
    ptx::mbarrier_wait(k.ptx(), barrier, at.phase, {ptx::Mod::relaxed, ptx::Mod::cluster});
    k << ptx::tcgen05.fence_after_thread_sync();
    const int columns = all.shape.columns / options.stages;
    TmemTile current = all.columns(at.stage * columns, columns);
    current.address = k.let(current.address, "sums");
    return current;
  }
};

AccumulatorRing::AccumulatorRing(const TensorMemory& memory, Shape shape,
                                 const AccumulatorRingOptions& options, Location where) {
  Builder& k = *memory.k_;
  const PartCall call(k, where);
  where = call.caller();
  require_part(options.stages > 0 && options.stages <= tensor_memory_columns && shape.columns > 0 &&
                   shape.columns <= tensor_memory_columns && shape.columns % 8 == 0,
               fmt::format("a ring needs an accumulator, of a multiple of 8 columns up to 512, but "
                           "this has {} of {}",
                           options.stages, to_string(shape)),
               where);
  require_part(options.consumer_warps > 0 && options.consumer_warps <= k.warps(),
               fmt::format("a ring has 1 to {} consumer warps in this block, not {}", k.warps(),
                           options.consumer_warps),
               where);
  const TmemTile all = memory.allocate(options.dtype, {shape.rows, shape.columns * options.stages});
  state_ = std::make_shared<State>(State{k, memory, all, options});

  PartState& parts = parts_of(k);
  parts.has_barriers = true;
  parts.final_checks.emplace_back([state = state_, where] { state->check_use(where); });
  parts.before_set_up.emplace_back([state = state_, where] {
    state->ring.emplace(state->k.ptx(), state->options.stages, state->options.name, where);
  });
  const int releases = parts.tensor_memory.blocks * options.consumer_warps;
  parts.set_up_steps.emplace_back(
      [state = state_, releases, where] { state->ring->init(1, releases, where); });
}

AccumulatorRing::Producer AccumulatorRing::producer(Location where) const {
  const PartCall call(state_->k, where);
  require_issuing_thread(state_->k, "an accumulator ring's producer()", call.caller());
  return {*this, state_->ring->producer()};
}

TmemTile AccumulatorRing::Producer::acquire(Location where) const {
  const State& state = *ring_.state_;
  const PartCall call(state.k, where);
  return state.acquire(state.ring->empty(at_.stage), at_);
}

void AccumulatorRing::Producer::commit(Location where) const {
  State& state = *ring_.state_;
  const PartCall call(state.k, where);
  state.is_committed = true;
  state.memory.commit(state.ring->full(at_.stage));
  state.ring->advance(at_);
}

AccumulatorRing::Consumer AccumulatorRing::consumer(Location where) const {
  Builder& k = state_->k;
  const PartCall call(k, where);
  require_warps_with_tensor_memory(k, "an accumulator ring's consumer()", call.caller());
  state_->consuming_warps += k.warps();
  state_->is_shared_out |= !parts_of(k).is_in_whole_role();
  return {*this, state_->ring->consumer()};
}

TmemTile AccumulatorRing::Consumer::acquire(Location where) const {
  const State& state = *ring_.state_;
  const PartCall call(state.k, where);
  return state.acquire(state.ring->full(at_.stage), at_);
}

void AccumulatorRing::Consumer::release(Location where) const {
  using ptx::Mod;
  const State& state = *ring_.state_;
  Builder& k = state.k;
  const PartCall call(k, where);
  const bool is_paired = parts_of(k).tensor_memory.blocks == 2;
  k << ptx::tcgen05.fence_before_thread_sync();
  k.barrier(Scope::warp);
  const Reg own = k.let(state.ring->empty(at_.stage));
  const Reg empty = is_paired ? in_even_block(k, own) : own;
  const Mod space = is_paired ? Mod::shared_cluster : Mod::shared_cta;
  k.ptx().when(k.thread(Scope::warp) == 0)
      << ptx::mbarrier.arrive.relaxed.cluster[space][b64](ptx::sink, mem(empty));
  state.ring->advance(at_);
}

}  // namespace warpsmith::tile
