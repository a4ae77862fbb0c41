// Happens-before. A clock says how far each actor had come, as far as its holder can tell.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "interp/lane_mask.hpp"

namespace warpsmith::interp {

/// What carries an access out. Each kind of asynchronous work has a time of its own, which nobody
/// knows of until somebody has waited for it.
enum class Agent : std::uint8_t {
  thread,
  barrier_init,  ///< Apart from its thread, because `fence.mbarrier_init` publishes only this.
  copy,          ///< `cp.async`, or a load to LDS
  bulk_read,     ///< A bulk store reading shared memory,
  bulk_write,    ///< and writing global memory.
  product,       ///< `wgmma`
  load,          ///< Whatever completes on an mbarrier.
  lds_write,     ///< Which only its own wave can count on, until `s_waitcnt`.
};

/// One agent of one block. `index` is its warp, its warpgroup, or its mbarrier's offset over 8.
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

/// A fence marks what its thread knows, and the mark travels on with the knowledge.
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

  /// What is known, as marked. With an agent, only that agent's part.
  Clock marked(Mark mark) const;
  Clock marked(Mark mark, Agent only) const;
  /// What has the mark, both with it and as plain knowledge.
  Clock published(Mark mark) const;

 private:
  // By actor, latest first. The epochs of one actor have no lane in common.
  std::vector<Epoch> epochs_;
};

using SharedClock = std::shared_ptr<const Clock>;

/// What each lane of one warp knows. Lanes that know the same share one clock.
class WarpClocks {
 public:
  WarpClocks() = default;
  explicit WarpClocks(Actor self) : self_(self) {}

  Epoch now(LaneMask lanes) const { return {self_, time_, lanes}; }
  /// Whether every one of `lanes` comes after all of the epoch.
  bool have_seen(LaneMask lanes, Epoch epoch, Mark mark = Mark::none) const;
  bool have_marks(LaneMask lanes) const;

  /// All that these lanes know and have done. What they do next comes later.
  Clock release(LaneMask lanes);
  void acquire(LaneMask lanes, const SharedClock& clock);
  void acquire(LaneMask lanes, Clock clock);
  /// For a clock that holds what these lanes released, if they have learned nothing since.
  void adopt(LaneMask lanes, const SharedClock& clock);

  /// Each lane marks what it knows and has done. It learns nothing by that of the other lanes,
  /// unless the warp has synchronized before.
  void mark_each(LaneMask lanes, Mark mark);

  void synchronize(LaneMask lanes, LaneMask alive);

 private:
  template <class F>
  void for_each_group(LaneMask lanes, const F& act) const;

  Actor self_ = {};
  std::uint32_t time_ = 1;
  std::uint32_t synchronized_ = 0;  // Every lane has seen the warp's accesses up to this time.
  std::array<SharedClock, warp_size> known_ = {};
  bool is_uniform_ = true;  // All of them are `known_[0]`, and the rest of the array is unused.

  SharedClock last_acquired_;  // So that a polling loop joins nothing twice.
  LaneMask last_acquirers_ = 0;
};

}  // namespace warpsmith::interp
