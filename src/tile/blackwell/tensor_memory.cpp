// The allocation of tensor memory, and the thread that issues products.
#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "support/expr/expr_node.hpp"
#include "tile/blackwell/tcgen05.hpp"
#include "warpsmith/ptx/blackwell.hpp"

namespace warpsmith::tile {
namespace {

constexpr unsigned fewest_allocated_columns = 32;

// Orders each thread's tcgen05 instructions before those that any thread of the block or the pair
// runs next.
void meet_between_fences(Builder& k) {
  k << ptx::tcgen05.fence_before_thread_sync();
  if (parts_of(k).tensor_memory.blocks == 2) {
    k << ptx::barrier.cluster.arrive();
    k << ptx::barrier.cluster.wait();
  } else {
    k.barrier();
  }
  k << ptx::tcgen05.fence_after_thread_sync();
}

}  // namespace

struct TensorMemory::State {
  Builder& k;
  Reg base;
  ptx::Mod group;
  int columns = 0;
  bool is_freed = false;

  unsigned allocated_columns() const {
    return std::max(std::bit_ceil(static_cast<unsigned>(columns)), fewest_allocated_columns);
  }

  // For a pair, the set-up's barrier has shown that the other block has started. The one here keeps
  // a product from writing to that block's memory before it is allocated.
  void set_up(Location where) const {
    using ptx::Mod;
    const PartCall call(k, where);
    require_part(columns > 0, "nothing is allocated in this tensor memory", where);
    require_part(!parts_of(k).lets_next_kernel_start,
                 "call k.set_up() before k.wait_for_previous_kernel(); otherwise the next kernel "
                 "could take this tensor memory first, and then wait for this kernel to end",
                 where);
    const Pointer slot = k.shared(u32, 1, "tensor_memory_address");
    k.if_(k.warp() == 0, [&] {
      k << ptx::tcgen05.alloc[group][Mod::sync][Mod::aligned][Mod::shared_cta][b32](
          k.address(slot), allocated_columns());
      k << ptx::tcgen05.relinquish_alloc_permit[group][Mod::sync][Mod::aligned]();
    });
    meet_between_fences(k);
    k.load(Regs(base, 1), slot);
    parts_of(k).tensor_memory.is_allocated = true;
  }
};

TmemTile TmemTile::columns(const Expr& first, int count, Location where) const {
  const std::int64_t start = known(first).value_or(0);
  require_part(count > 0 && start >= 0 && start + count <= shape.columns,
               fmt::format("a tile of {} has no {} columns from column {} on", to_string(shape),
                           count, start),
               where);
  return {dtype, {shape.rows, count}, address + cast(u32, first)};
}

TensorMemory::TensorMemory(Builder& k, const TensorMemoryOptions& options, Location where)
    : k_(&k) {
  require_tcgen05(k, "tensor memory", where);
  const PartCall call(k, where);
  where = call.caller();
  PartState& parts = parts_of(k);
  require_part(!parts.is_set_up, "declare tensor memory before k.set_up() or k.specialize()",
               where);
  require_part(parts.tensor_memory.blocks == 0,
               "a kernel has one TensorMemory; allocate all its tiles from that one", where);
  k.threads(Scope::warp);  // Throws unless the block is of whole warps.
  const int blocks = options.is_paired ? 2 : 1;
  make_room_in_cluster(k, blocks, "a pair", where);
  parts.tensor_memory.blocks = blocks;
  state_ =
      std::make_shared<State>(State{k, k.regs(u32, 1, "tensor_memory")[0], ptx::cta_group(blocks)});
  parts.after_set_up.emplace_back([state = state_, where] { state->set_up(where); });
  parts.final_checks.emplace_back([state = state_, where] {
    require_part(state->is_freed,
                 "this tensor memory is never freed, which a block must do before it exits; call "
                 "free() at the end of the kernel",
                 where);
  });
}

TmemTile TensorMemory::allocate(Type dtype, Shape shape, Location where) const {
  const PartCall call(*k_, where);
  where = call.caller();
  const PartState& parts = parts_of(*k_);
  const bool is_paired = parts.tensor_memory.blocks == 2;
  require_part(!parts.is_set_up, "allocate tensor memory before k.set_up() or k.specialize()",
               where);
  require_part(dtype == f32 || dtype == s32,
               fmt::format("a tile in tensor memory is of f32 or s32, not {}", to_string(dtype)),
               where);
  require_part((shape.rows == tensor_memory_lanes || (shape.rows == 64 && !is_paired)) &&
                   shape.columns > 0 && shape.columns % 8 == 0,
               fmt::format("a tile in tensor memory has {} and a multiple of 8 columns, not {}",
                           is_paired ? "128 rows in each block of a pair" : "64 or 128 rows",
                           to_string(shape)),
               where);
  const int first = state_->columns;
  if (shape.columns > tensor_memory_columns - first) {
    throw Error(FindingKind::limit,
                fmt::format("this needs {} columns of tensor memory, but only {} of {} are left",
                            shape.columns, tensor_memory_columns - first, tensor_memory_columns),
                where);
  }
  state_->columns += shape.columns;
  return {dtype, shape, state_->base + first};
}

void TensorMemory::issue(const Builder::Body& body, int warp, Location where) const {
  Builder& k = *k_;
  require_warps_with_tensor_memory(k, "issue()", where);
  PartState::Tcgen05& memory = parts_of(k).tensor_memory;
  const Expr is_issuing_block = memory.blocks == 2 ? ptx::cluster_ctarank % 2 == 0 : Expr(true);
  memory.is_issuing = true;
  k.if_(is_issuing_block, [&] { in_elected_thread(k, warp, body, where); }, {}, where);
  memory.is_issuing = false;
}

void TensorMemory::commit(const Expr& mbarrier, Location where) const {
  const PartCall call(*k_, where);
  require_issuing_thread(*k_, "commit()", call.caller());
  commit_products(*k_, mbarrier, receivers_of_commit(*k_, {0}));
}

// In a pair, the barrier also keeps either block from exiting while the other still signals it.
void TensorMemory::free(Location where) const {
  using ptx::Mod;
  Builder& k = *k_;
  const PartCall call(k, where);
  PartState& parts = parts_of(k);
  require_part(parts.open_scopes == 0,
               "all threads must run free(), outside any role, scope, if_ or loop", call.caller());
  require_warps_with_tensor_memory(k, "free()", call.caller());
  k.barrier(Scope::warp);  // An elected thread rejoins its warp.
  meet_between_fences(k);
  k.if_(k.warp() == 0, [&] {
    k << ptx::tcgen05.dealloc[state_->group][Mod::sync][Mod::aligned][b32](
        state_->base, state_->allocated_columns());
  });
  parts.tensor_memory.is_allocated = false;
  state_->is_freed = true;
}

}  // namespace warpsmith::tile
