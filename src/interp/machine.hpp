// The state of one running cluster.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "interp/interpreter.hpp"
#include "interp/program.hpp"

namespace warpsmith::interp {

inline constexpr unsigned warp_size = 32;
inline constexpr LaneMask all_lanes = ~LaneMask{0};

// Generic addresses of other spaces lie where no host memory can.
inline constexpr std::uint64_t window_size = std::uint64_t{1} << 32U;
inline constexpr std::uint64_t shared_window = 0xFFFF'8000'0000'0000;
inline constexpr std::uint64_t param_window = 0xFFFF'9000'0000'0000;

/// A shared address has its block's rank in the top byte.
constexpr std::uint32_t shared_address(std::uint32_t rank, std::uint64_t offset) {
  return rank << 24U | static_cast<std::uint32_t>(offset & 0xFFFFFFU);
}

constexpr LaneMask lane_bit(unsigned lane) {
  return LaneMask{1} << lane;
}

template <class F>
void for_each_lane(LaneMask lanes, const F& act) {
  for (; lanes != 0; lanes &= lanes - 1) {
    act(static_cast<unsigned>(std::countr_zero(lanes)));
  }
}

/// The coordinates of the element with this flat index, x fastest.
Dim3 unflatten(std::uint64_t index, Dim3 size);

struct ThreadPlace {
  const LaunchConfig* config;
  Dim3 cluster;
  std::uint32_t rank;
  std::uint32_t thread;

  Dim3 block() const;
};

struct Wait {
  enum class On : std::uint8_t { warp, block_barrier, cluster_barrier, mbarrier };

  On on = On::warp;
  std::uint32_t object = 0;  ///< The lanes awaited, a barrier's number or an mbarrier's address.
};

/// Asynchronous work, in the groups that a `commit_group` closes and a `wait_group` waits for.
class AsyncGroups {
 public:
  using Work = std::function<void()>;

  void add(Work work) { open_.push_back(std::move(work)); }
  void commit();
  /// Does the work of the oldest groups, until no more than `left` are pending.
  void complete(std::size_t left);

 private:
  std::vector<Work> open_;
  std::vector<std::vector<Work>> committed_;
};

using Row = std::array<std::uint64_t, warp_size>;

/// Each lane has its own place in the code. Lanes at the same place run together.
struct Warp {
  Row& row(Slot slot) { return registers[static_cast<std::size_t>(slot)]; }
  LaneMask lanes_where(Predicate predicate);
  LaneMask waiting_on(Wait::On on) const;
  LaneMask waiting_on(Wait wait) const;

  std::uint32_t block = 0;
  std::uint32_t index = 0;
  std::vector<Row> registers;

  std::array<std::uint32_t, warp_size> next_step = {};
  std::array<Wait, warp_size> waits = {};
  LaneMask alive = 0;
  LaneMask waiting = 0;
  LaneMask timed_out = 0;  ///< Woken so that their mbarrier wait may fail.
  LaneMask yielded = 0;    ///< Have had a whole turn, and let the other lanes go first.

  LaneMask cluster_arrived = 0;   ///< In the cluster barrier's current phase.
  LaneMask cluster_released = 0;  ///< In a phase that has ended, and have not yet waited.

  std::map<unsigned, AsyncGroups> bulk_stores;  ///< By lane.
  AsyncGroups wgmma;
};

struct BlockBarrier {
  std::uint32_t arrived = 0;
  std::uint32_t expected = 0;  ///< 0 means every warp that has not exited.
};

struct Mbarrier {
  std::uint64_t phase = 0;
  std::int64_t expected = 0;
  std::int64_t pending = 0;
  std::int64_t bytes = 0;
};

struct Block {
  /// In threads. A warp counts as 32, however few of its lanes are left.
  std::uint32_t awaited_at(const BlockBarrier& barrier) const;

  std::vector<Warp> warps;
  std::vector<std::byte> shared;  ///< From `shared_base` on.
  std::array<BlockBarrier, 16> barriers = {};
};

/// A TMA load that has started. It lands only when nothing else can run.
struct PendingLoad {
  std::uint32_t mbarrier;
  std::function<void()> land;
};

class Cluster {
 public:
  Cluster(const Program& program, const Launch& launch, Dim3 position);

  /// The one way to memory: checks the access, tells the observer, and gives the bytes.
  std::byte* access(Access access);
  /// The one place that every synchronization is told to.
  void synchronize(const Synchronization& event) const;

  /// Resolves a generic address, and puts the owner's rank into a shared one.
  static void resolve(Access& access);

  ThreadPlace place(std::uint32_t rank, std::uint32_t thread) const {
    return {&launch.config, position, rank, thread};
  }

  const Program& program;
  const Launch& launch;
  const Dim3 position;
  std::vector<Block> blocks;
  std::map<std::uint32_t, Mbarrier> mbarriers;  ///< By shared address.
  std::deque<PendingLoad> pending_loads;
  std::uint64_t progress = 0;  ///< Counts what could end somebody's wait.

 private:
  std::byte* find(const Access& access);
  std::string describe_address(const Access& access) const;

  std::vector<std::byte> parameters_;
};

/// One step, as the lanes that run it see it.
class Execution {
 public:
  Execution(Cluster& cluster, Warp& warp, std::uint32_t step, LaneMask lanes)
      : cluster(cluster), warp(warp), step(step), lanes(lanes) {}

  Row& row(Slot slot) const { return warp.row(slot); }
  Block& block() const { return cluster.blocks[warp.block]; }
  Site site() const { return {step, warp.block, warp.index, lanes}; }
  Site site(unsigned lane) const { return {step, warp.block, warp.index, lane_bit(lane)}; }
  unsigned first_lane() const { return static_cast<unsigned>(std::countr_zero(lanes)); }
  void synchronize(Synchronization::Kind kind, std::uint64_t object = 0) const {
    cluster.synchronize({site(), kind, object});
  }

  /// These lanes stay at this step until they are woken. The rest of `lanes` move on.
  void wait(LaneMask which, Wait wait);

  /// Where the other members of a warp-wide step may be.
  enum class Meeting : std::uint8_t { at_this_step, at_any_like_it };

  /// Leaves in `lanes` those whose members, by the mask in each lane's `members`, have all come or
  /// exited. The others wait. Returns whether any may go on.
  bool gather(const Row& members, Meeting meeting = Meeting::at_this_step);
  bool gather_warp(Meeting meeting = Meeting::at_this_step);

  Cluster& cluster;
  Warp& warp;
  const std::uint32_t step;
  LaneMask lanes;  ///< After the action, each of these moves on to its next step.
};

}  // namespace warpsmith::interp
