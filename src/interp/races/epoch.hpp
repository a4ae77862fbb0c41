// Who makes an access, and when.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "interp/lane_mask.hpp"

namespace warpsmith::interp {

/// The kind of unit that performs an access. Each kind of asynchronous work has its own logical
/// time, which enters a thread's clock only through a wait.
enum class Agent : std::uint8_t {
  thread,
  barrier_init,     ///< `mbarrier.init`, which is all that `fence.mbarrier_init` publishes.
  copy,             ///< `cp.async`, or a load to LDS
  bulk_read,        ///< A bulk store's read of shared memory.
  bulk_write,       ///< A bulk store's write to global memory.
  product,          ///< `wgmma`
  load,             ///< Any operation that completes on an mbarrier.
  lds_write,        ///< An LDS write, which only its own wave is sure to see until `s_waitcnt`.
  map_read,         ///< A tensor copy's read of its tensor map.
  tensor_core,      ///< `tcgen05.mma`, `tcgen05.cp` and `tcgen05.shift`
  tensor_load,      ///< `tcgen05.ld`
  tensor_store,     ///< `tcgen05.st`
  previous_launch,  ///< The launch that `griddepcontrol.wait` waits for.
  count
};

/// A fence marks the epochs in its thread's clock, and the marks are passed on with the clock.
enum class Mark : std::uint8_t {
  none,
  block_fence,
  device_fence,
  lifetime,
  shared_proxy_fence,
  global_proxy_fence,
  map_release,
  map_acquire,
  count
};

/// One agent of one block. From the lowest bit up, it holds an index, the agent, the block and,
/// inside a clock, a mark. The index is a warp, a warpgroup, or an mbarrier's offset / 8.
enum class Actor : std::uint64_t {};

inline constexpr unsigned agent_shift = 20;
inline constexpr unsigned block_shift = 24;
inline constexpr unsigned mark_shift = 60;
static_assert(static_cast<unsigned>(Agent::count) <= 1U << (block_shift - agent_shift));
static_assert(static_cast<unsigned>(Mark::count) <= 1U << (64 - mark_shift));

constexpr Actor actor(std::uint64_t block, Agent agent, std::uint32_t index) {
  return Actor{block << block_shift | static_cast<std::uint64_t>(agent) << agent_shift | index};
}

constexpr Agent agent_of(Actor who) {
  return static_cast<Agent>(static_cast<std::uint64_t>(who) % (1U << block_shift) >> agent_shift);
}

constexpr std::uint64_t block_of(Actor who) {
  return static_cast<std::uint64_t>(who) >> block_shift;
}

struct Epoch {
  friend bool operator==(const Epoch&, const Epoch&) = default;

  Actor actor = {};
  std::uint32_t time = 0;
  LaneMask lanes = 0;
};

/// A thread of a dependent launch has seen this once it is ordered after `griddepcontrol.wait`.
inline constexpr Epoch end_of_previous_launch = {actor(0, Agent::previous_launch, 0), 1, 1};

/// Sorted by actor, and then latest first. The epochs of one actor have no lane in common.
using Epochs = std::vector<Epoch>;

/// The latest time of each lane of each actor.
Epochs latest_of(std::span<const Epoch> a, std::span<const Epoch> b);
/// The lanes of `epoch` that `known` does not cover.
LaneMask unseen_in(std::span<const Epoch> known, Epoch epoch);

}  // namespace warpsmith::interp
