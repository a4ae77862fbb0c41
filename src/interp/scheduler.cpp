// Runs a cluster's warps in turns, always in the same order. Asynchronous work completes as late
// as it may, so a kernel that forgets to wait for it sees stale data here.
#include <algorithm>
#include <limits>

#include <fmt/core.h>

#include "interp/findings.hpp"
#include "interp/machine.hpp"

namespace warpsmith::interp {
namespace {

constexpr int steps_in_a_turn = 512;

// Lets a copy land even while some thread spins on memory, and so never leaves the cluster idle.
constexpr std::uint64_t rounds_between_landings = 256;

// A failed mbarrier wait may lead to other work. After this many that change nothing, it will not.
constexpr int most_idle_timeouts = 1000;

// The lanes that are furthest behind go first, which brings the two sides of a branch together.
LaneMask lanes_to_run(Warp& warp, std::uint32_t& step) {
  const LaneMask runnable = warp.alive & ~warp.waiting;
  if ((runnable & ~warp.yielded) == 0) {
    warp.yielded = 0;
  }
  step = std::numeric_limits<std::uint32_t>::max();
  for_each_lane(runnable & ~warp.yielded,
                [&](unsigned lane) { step = std::min(step, warp.next_step[lane]); });
  LaneMask lanes = 0;
  for_each_lane(runnable,
                [&](unsigned lane) { lanes |= warp.next_step[lane] == step ? lane_bit(lane) : 0; });
  return lanes;
}

class Scheduler {
 public:
  explicit Scheduler(Cluster& cluster) : cluster_(cluster) {
    for (Block& block : cluster.blocks) {
      for (Warp& warp : block.warps) {
        warps_.push_back(&warp);
      }
    }
  }

  void run() {
    const auto is_alive = [](const Warp* warp) {
      return warp->alive != 0;
    };
    for (std::uint64_t round = 1; std::ranges::any_of(warps_, is_alive); ++round) {
      const std::uint64_t steps_before = steps_run_;
      for (Warp* warp : warps_) {
        take_turn(*warp);
      }
      const bool is_idle = steps_run_ == steps_before;
      if (!cluster_.pending_loads.empty() && (is_idle || round % rounds_between_landings == 0)) {
        land_one_load();
      } else if (is_idle || round % rounds_between_landings == 0) {
        time_out_waits(is_idle);
      }
    }
    while (!cluster_.pending_loads.empty()) {
      land_one_load();
    }
  }

 private:
  void take_turn(Warp& warp) {
    LaneMask lanes = 0;
    for (int i = 0; i < steps_in_a_turn; ++i) {
      std::uint32_t step = 0;
      lanes = lanes_to_run(warp, step);
      if (lanes == 0) {
        return;
      }
      run_step(warp, step, lanes);
    }
    warp.yielded |= lanes;
  }

  void run_step(Warp& warp, std::uint32_t index, LaneMask lanes) {
    const Step& step = cluster_.program.steps[index];
    if (++steps_run_ > cluster_.launch.instruction_budget) {
      report(cluster_, {index, warp.block, warp.index, lanes}, "deadlock",
             fmt::format("the cluster is still running after {} warp instructions; if this loop "
                         "does end, raise the instruction budget",
                         cluster_.launch.instruction_budget));
    }
    const bool is_guarded = step.guard.slot != Slot::one;
    Execution execution(cluster_, warp, index,
                        is_guarded ? lanes & warp.lanes_where(step.guard) : lanes);
    const LaneMask skipped = lanes & ~execution.lanes;
    if (execution.lanes != 0) {
      step.action(execution);
    }
    for_each_lane(execution.lanes | skipped, [&](unsigned lane) { ++warp.next_step[lane]; });
  }

  // The oldest load that somebody waits for, or else the oldest.
  void land_one_load() {
    std::deque<PendingLoad>& loads = cluster_.pending_loads;
    auto chosen = std::ranges::find_if(loads, [&](const PendingLoad& load) {
      return std::ranges::any_of(warps_, [&](const Warp* warp) {
        return warp->waiting_on({Wait::On::mbarrier, load.mbarrier}) != 0;
      });
    });
    if (chosen == loads.end()) {
      chosen = loads.begin();
    }
    chosen->land();
    loads.erase(chosen);
  }

  void time_out_waits(bool is_idle) {
    idle_timeouts_ = is_idle && cluster_.progress == progress_seen_ ? idle_timeouts_ + 1 : 0;
    progress_seen_ = cluster_.progress;
    if (idle_timeouts_ > most_idle_timeouts) {
      report_deadlock(cluster_);
    }
    for (Warp* warp : warps_) {
      const LaneMask pollers = warp->waiting_on(Wait::On::mbarrier);
      warp->timed_out |= pollers;
      warp->waiting &= ~pollers;
    }
  }

  Cluster& cluster_;
  std::vector<Warp*> warps_;
  std::uint64_t steps_run_ = 0;
  std::uint64_t progress_seen_ = 0;
  int idle_timeouts_ = 0;
};

}  // namespace

void run(const Program& program, const Launch& launch) {
  const Dim3 grid = launch.config.grid;
  const Dim3 size = launch.config.cluster;
  const Dim3 clusters = {grid.x / size.x, grid.y / size.y, grid.z / size.z};
  for (std::uint64_t index = 0; index < clusters.volume(); ++index) {
    Cluster cluster(program, launch, unflatten(index, clusters));
    if (launch.observer != nullptr) {
      launch.observer->on_cluster_start(cluster.position);
    }
    Scheduler(cluster).run();
  }
}

}  // namespace warpsmith::interp
