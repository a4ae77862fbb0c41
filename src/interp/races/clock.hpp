// Vector clocks for the happens-before relation. A clock holds, for each actor, the latest time
// that is ordered before the clock's owner.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "interp/lane_mask.hpp"

namespace warpsmith::interp {

/// The kind of unit that performs an access. Each kind of asynchronous work has its own logical
/// time, which enters a thread's clock only through a wait.
enum class Agent : std::uint8_t {
  thread,
  barrier_init,  ///< `mbarrier.init`, which is all that `fence.mbarrier_init` publishes.
  copy,          ///< `cp.async`, or a load to LDS
  bulk_read,     ///< A bulk store's read of shared memory.
  bulk_write,    ///< A bulk store's write to global memory.
  product,       ///< `wgmma`
  load,          ///< Any operation that completes on an mbarrier.
  lds_write,     ///< An LDS write, which only its own wave is sure to see until `s_waitcnt`.
};

/// One agent of one block. `index` is its warp, its warpgroup, or its mbarrier's offset / 8.
enum class Actor : std::uint64_t {};

constexpr Actor actor(std::uint64_t block, Agent agent, std::uint32_t index) {
  return Actor{block << 24U | static_cast<std::uint64_t>(agent) << 21U | index};
}
constexpr Agent agent_of(Actor who) {
  return static_cast<Agent>(static_cast<std::uint64_t>(who) >> 21U & 7U);
}
constexpr std::uint64_t block_of(Actor who) {
  return static_cast<std::uint64_t>(who) >> 24U;
}

struct Epoch {
  Actor actor = {};
  std::uint32_t time = 0;
  LaneMask lanes = 0;
};

/// A fence marks the epochs in its thread's clock, and the marks are passed on with the clock.
enum class Mark : std::uint8_t { none, block_fence, device_fence, proxy_fence, lifetime };

class Clock {
 public:
  Clock() = default;
  explicit Clock(Epoch epoch) : epochs_{epoch} {}

  bool empty() const { return epochs_.empty(); }
  bool has_marks() const;
  /// The lanes of the epoch that this clock does not cover.
  LaneMask unseen(Epoch epoch, Mark mark = Mark::none) const;

  void join(const Clock& other);

  /// Returns the unmarked epochs with `mark` applied. `only` restricts them to one agent.
  Clock marked(Mark mark) const;
  Clock marked(Mark mark, Agent only) const;
  /// Returns the epochs that have `mark`, each both with the mark and without it.
  Clock published(Mark mark) const;

 private:
  // Sorted by actor, and then latest first. The epochs of one actor have no lane in common.
  std::vector<Epoch> epochs_;
};

using SharedClock = std::shared_ptr<const Clock>;

/// The clock of each lane of a warp. Lanes with the same history share one clock.
class WarpClocks {
 public:
  WarpClocks() = default;
  explicit WarpClocks(Actor self) : self_(self) {}

  Epoch now(LaneMask lanes) const { return {self_, time_, lanes}; }
  /// Whether the whole epoch happens before each of `lanes`.
  bool have_seen(LaneMask lanes, Epoch epoch, Mark mark = Mark::none) const;
  bool have_marks(LaneMask lanes) const;

  /// Returns these lanes' clocks joined with their current epoch, and then advances the time.
  Clock release(LaneMask lanes);
  void acquire(LaneMask lanes, const SharedClock& clock);
  void acquire(LaneMask lanes, Clock clock);
  /// Replaces the lanes' clocks. `clock` must include what they released, and they must have
  /// acquired nothing since.
  void adopt(LaneMask lanes, const SharedClock& clock);

  /// Marks each lane's clock and its own accesses. This does not order a lane after the other
  /// lanes, unless the warp has already synchronized.
  void mark_each(LaneMask lanes, Mark mark);

  void synchronize(LaneMask lanes, LaneMask alive);

 private:
  template <class F>
  void for_each_group(LaneMask lanes, const F& act) const;

  Actor self_ = {};
  std::uint32_t time_ = 1;
  std::uint32_t synchronized_ = 0;  // Every lane has seen the warp's accesses up to this time.
  std::array<SharedClock, warp_size> known_ = {};
  bool is_uniform_ = true;  // If set, every lane uses `known_[0]`.

  SharedClock last_acquired_;  // Keeps a polling loop from joining the same clock twice.
  LaneMask last_acquirers_ = 0;
};

}  // namespace warpsmith::interp
