// The state of a running launch: its clusters, their blocks, and their warps.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "interp/interpreter.hpp"
#include "interp/machine/cluster_order.hpp"
#include "interp/machine/findings.hpp"
#include "interp/machine/profile.hpp"
#include "interp/machine/warp.hpp"
#include "interp/memory/spoiled_bytes.hpp"
#include "interp/races/global_view.hpp"

namespace warpsmith::interp {

/// The number of clusters along each axis.
Dim3 clusters_in(const LaunchConfig& config);

/// The coordinates of the element with this flat index, x fastest.
Dim3 unflatten(std::uint64_t index, Dim3 size);

/// The flat index of the block with this rank, in the cluster that `block` belongs to.
std::uint64_t sibling_block(const LaunchConfig& config, std::uint64_t block, std::uint32_t rank);

struct ThreadPlace {
  const LaunchConfig* config;
  const TargetLimits* limits;
  Dim3 cluster;
  std::uint32_t rank;
  std::uint32_t thread;
  std::uint64_t workspace = 0;  ///< See `Grid::workspace`.

  Dim3 block() const;
  std::uint64_t flat_block() const;
};

/// The state that all clusters of a launch share. Only the cluster whose turn it is may change it.
struct Grid {
  Grid(const Program& program, const Launch& launch);
  Grid(const Grid&) = delete;
  Grid& operator=(const Grid&) = delete;
  ~Grid();

  void print(std::string_view text) const;
  /// Lets the host pause the launch, and reports its progress.
  void between_rounds();

  const Program& program;
  const Launch& launch;
  const CpuOptions& options;
  std::vector<std::byte> parameters;
  std::uint64_t workspace = 0;  ///< The address of a cooperative launch's zeroed memory, or 0.
  ClusterOrder order;
  FindingLog findings;
  EpochTrees trees;
  GlobalShadow global;
  Profile profile;
  LaunchProgress progress;
  std::uint64_t idle_polls = 0;  ///< Counts the polls since the last change.

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

struct BlockBarrier {
  std::uint32_t arrived = 0;
  std::uint32_t expected = 0;  ///< 0 means every warp that has not exited.
  std::uint32_t voters = 0;    ///< The number of threads that voted in `bar.red`.
  std::uint32_t in_favour = 0;
  Clock clock = {};
  std::shared_ptr<BarrierRound> round = {};
  std::optional<std::uint32_t> aligned_step = {};  ///< Of the first aligned arrival.
};

struct Mbarrier {
  std::uint64_t phase = 0;
  std::int64_t expected = 0;
  std::int64_t pending = 0;
  std::int64_t bytes = 0;            ///< The tx-count: bytes announced minus bytes received.
  std::int64_t announced_bytes = 0;  ///< The sum of this phase's `expect_tx`, for messages.
  Clock arrivals = {};
  SharedClock completed = {};  ///< A copy of `arrivals` from the end of the last phase.
};

/// An access to a block's shared memory that must complete before that block exits.
struct Obligation {
  Epoch epoch;
  Site site;
};

struct Block {
  /// The number of threads that the barrier waits for. A warp counts as 32, even if some of its
  /// lanes have exited.
  std::uint32_t awaited_at(const BlockBarrier& barrier) const;

  std::uint64_t index = 0;  ///< The flat index in the grid.
  std::vector<Warp> warps;
  std::uint32_t living_warps = 0;
  std::vector<std::byte> shared;  ///< From address 0, so it starts with the reserved part.
  std::vector<History> shadow;    ///< For each word of `shared`.
  std::unique_ptr<VendorState> state;
  std::array<BlockBarrier, 16> barriers = {};
  Clock exited;  ///< The joined clocks of the threads that have exited.
  std::map<std::pair<Actor, LaneMask>, Obligation> obligations;
};

/// An asynchronous completion that has not yet been signalled to its mbarrier. The scheduler delays
/// the signal for as long as it can.
struct PendingSignal {
  std::uint32_t mbarrier;
  std::function<void()> land;
  std::optional<std::uint32_t> queue;  ///< The signals of one queue land in order.
};

/// Thrown when a cluster that runs ahead of its turn does something that depends on the order of
/// clusters. It then runs again from the start, in its turn.
struct NeedsItsTurn : std::exception {};

class Cluster {
 public:
  Cluster(Grid& grid, Dim3 position, bool runs_ahead);

  /// Every memory access goes through this function. It resolves `access` in place, runs all the
  /// checks, and returns a pointer to the bytes.
  std::byte* access(Access& access);
  std::byte* access(Access&& temporary) { return access(temporary); }
  /// Reads scattered units of one block's shared memory as one access, which `read` describes.
  /// Returns that block's memory.
  const std::byte* read_units(Access read, std::uint32_t rank,
                              std::span<const std::uint32_t> addresses);
  /// Whether a resolved access is within bounds.
  bool fits(const Access& access) { return find(access) != nullptr; }

  /// Resolves a generic address to its state space, and adds the owner's rank to a shared address.
  static void resolve(Access& access);
  std::string describe(const Access& access) const;
  std::string describe_address(const Access& access) const;

  void require_turn() const;
  /// Drops what is known of global memory that has been freed.
  void forget(std::uint64_t address, std::uint64_t size);

  Warp& warp_at(Site site) { return blocks[site.block].warps[site.warp]; }
  ThreadPlace place(std::uint32_t rank, std::uint32_t thread) const {
    return {&grid.launch.config, &grid.launch.target.limits(), position, rank, thread,
            grid.workspace};
  }

  Grid& grid;
  const Program& program;
  const Dim3 position;
  const bool runs_ahead;
  const bool is_checked;
  std::vector<Block> blocks;
  std::map<std::uint32_t, Mbarrier> mbarriers;  ///< Keyed by shared address.
  std::deque<PendingSignal> pending_signals;
  std::uint32_t loads_started = 0;
  std::uint32_t cancel_requests = 0;

  Histories histories;  ///< Of shared memory.
  SpoiledBytes spoiled;
  Histories::List scratch_list;
  Published published;  ///< What has been released only within the cluster.
  std::unique_ptr<GlobalView> global = std::make_unique<GlobalView>();
  std::set<Doubt> doubts;

  Clock barrier_arrivals;
  SharedClock barrier_completed;

  std::uint64_t steps_run = 0;
  std::uint64_t time_slept = 0;
  std::uint64_t progress = 0;      ///< Counts the events that could end a wait.
  std::uint64_t changes = 0;       ///< Counts writes and mbarrier updates.
  std::uint64_t global_polls = 0;  ///< Counts the reads that found global memory unchanged.

 private:
  std::byte* find(const Access& access);
  std::byte* find_global(const Access& access);
  std::byte* find_or_stop(const Access& access);
  void check_shared(const Access& access, const std::byte* bytes);
  void check_global(const Access& access, const std::byte* bytes);
  void check_elements(const Access& piece) const;
  void check_values(const Access& access);
  std::byte* note_global(const Access& access, std::byte* bytes) const;
  bool may_be_unwritten(const Access& access) const;
  bool is_unwritten(const Access& piece) const;
  Flaw flaw_in(const Access& piece) const;

  // The first is the region of the last access.
  std::array<GlobalMemory::Region, 4> recent_regions_ = {};
};

/// The execution of one step by some lanes of a warp.
class Execution {
 public:
  Execution(Cluster& cluster, Warp& warp, std::uint32_t step, LaneMask lanes)
      : cluster(cluster), warp(warp), step(step), lanes(lanes) {}

  Row& row(Slot slot) const { return warp.row(slot); }
  std::uint32_t word(Slot slot, unsigned lane) const {
    return static_cast<std::uint32_t>(row(slot)[lane]);
  }
  Block& block() const { return cluster.blocks[warp.block]; }
  Site site() const { return site_of(lanes); }
  Site site(unsigned lane) const { return site_of(lane_bit(lane)); }
  Site site_of(LaneMask some) const { return warp.site_at(step, some); }
  Actor actor_for(Agent agent) const { return actor(block().index, agent, warp.index); }

  /// These lanes stay at this step until they are woken. The rest of `lanes` move on.
  void wait(LaneMask which, Wait wait);

  /// Whether the lanes of a warp-wide instruction must meet at the same step, or may be at
  /// different copies of the instruction.
  enum class Meeting : std::uint8_t { at_this_step, at_any_like_it };

  /// Synchronizes each lane with the lanes in its `members` mask. A lane whose members have all
  /// arrived or exited stays in `lanes`, and the others wait. Returns whether any lane can
  /// continue.
  bool gather(const Row& members, Meeting meeting = Meeting::at_this_step);
  bool gather_warp(Meeting meeting = Meeting::at_this_step);

  Cluster& cluster;
  Warp& warp;
  const std::uint32_t step;
  LaneMask lanes;          ///< After the action, each of these moves on to its next step.
  LaneMask met = 0;        ///< The lanes that have already synchronized, possibly at another step.
  bool ends_turn = false;  ///< Set when the lanes are only polling, so that others should run.
};

}  // namespace warpsmith::interp
