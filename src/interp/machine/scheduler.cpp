#include "interp/machine/scheduler.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include <fmt/core.h>

namespace warpsmith::interp {
namespace {

constexpr int steps_in_a_turn = 512;

// A spinning thread keeps the cluster from ever being idle, so pending completions are also
// signalled at this interval.
constexpr std::uint64_t rounds_between_landings = 256;

// A thread whose mbarrier wait times out may go on to other work. After this many timeouts without
// any progress, the cluster is considered deadlocked.
constexpr int most_idle_timeouts = 1000;

// After this many reads that find global memory unchanged, the other clusters get to run.
constexpr std::uint64_t polls_in_a_slice = 8;

constexpr std::uint32_t no_step = std::numeric_limits<std::uint32_t>::max();

struct Choice {
  LaneMask lanes = 0;
  std::uint32_t step = no_step;
  std::uint32_t limit = no_step;  // The nearest later step at which other lanes can rejoin.
};

bool are_converged(const Warp& warp) {
  std::uint32_t differences = 0;
  for (const std::uint32_t step : warp.next_step) {
    differences |= step ^ warp.next_step[0];
  }
  return differences == 0;
}

// The lanes that are deepest in calls, and then furthest behind, run first. This makes the two
// sides of a branch reconverge.
Choice choose_lanes(Warp& warp) {
  const LaneMask runnable = warp.alive & ~warp.waiting;
  if ((runnable & ~warp.yielded) == 0) {
    warp.yielded = 0;
  }
  LaneMask candidates = runnable & ~warp.yielded;
  if (!warp.stacks.empty()) {
    std::size_t depth = 0;
    for_each_lane(candidates,
                  [&](unsigned lane) { depth = std::max(depth, warp.stacks[lane].depth); });
    candidates =
        lanes_with(candidates, [&](unsigned lane) { return warp.stacks[lane].depth == depth; });
  }
  if (candidates == all_lanes && are_converged(warp)) {
    return {all_lanes, warp.next_step[0]};
  }
  Choice choice;
  for_each_lane(candidates,
                [&](unsigned lane) { choice.step = std::min(choice.step, warp.next_step[lane]); });
  for_each_lane(runnable, [&](unsigned lane) {
    const std::uint32_t step = warp.next_step[lane];
    choice.lanes |= step == choice.step ? lane_bit(lane) : 0;
    choice.limit = step > choice.step ? std::min(choice.limit, step) : choice.limit;
  });
  return choice;
}

}  // namespace

Scheduler::Scheduler(Grid& grid, std::uint64_t n, bool runs_ahead)
    : index_(grid.order.at_turn(n)),
      cluster_(grid, unflatten(index_, clusters_in(grid.launch.config)), runs_ahead),
      is_seeded_(grid.options.seed != 0),
      is_observed_(grid.options.stats || grid.options.trace),
      engine_(static_cast<std::uint32_t>(grid.options.seed * 7919 + index_)) {
  for (Block& block : cluster_.blocks) {
    for (Warp& warp : block.warps) {
      warps_.push_back(&warp);
    }
  }
}

bool Scheduler::has_finished() const {
  return std::ranges::none_of(cluster_.blocks, &Block::living_warps);
}

bool Scheduler::run() {
  Grid& grid = cluster_.grid;
  cluster_.global_polls = 0;
  idle_polls_ = cluster_.steps_run == 0 ? 0 : grid.idle_polls;
  while (!has_finished() && cluster_.global_polls < polls_in_a_slice) {
    grid.progress.instructions += play_round();
    grid.between_rounds();
  }
  if (has_finished()) {
    finish()->hand_over(grid.global, grid.trees);
    return true;
  }
  grid.idle_polls = std::exchange(cluster_.changes, 0) == 0 ? idle_polls_ : 0;
  cluster_.global->hand_over(grid.global, grid.trees);
  return false;
}

std::unique_ptr<GlobalView> Scheduler::finish() {
  for (const Warp* warp : warps_) {
    for (const std::uint32_t step : cluster_.program.frontend->unused_loads(*warp)) {
      const Site load = {step, warp->block, warp->index, 0};
      cluster_.global->note_unused(load);
      dismiss_doubts(cluster_, load);
    }
  }
  cluster_.global->end();
  return std::move(cluster_.global);
}

std::uint64_t Scheduler::play_round() {
  for (std::size_t i = 1; is_seeded_ && i < warps_.size(); ++i) {
    std::swap(warps_[i], warps_[random_below(i + 1)]);
  }
  const std::uint64_t steps_before = cluster_.steps_run;
  for (Warp* warp : warps_) {
    take_turn(*warp);
  }
  const bool is_idle = cluster_.steps_run == steps_before;
  const bool is_due = is_idle || ++round_ % rounds_between_landings == 0;
  if (!cluster_.pending_signals.empty() && (is_due || (is_seeded_ && random_below(4) == 0))) {
    land_one_signal();
  } else if (is_due) {
    time_out_waits(is_idle);
  }
  return cluster_.steps_run - steps_before;
}

void Scheduler::take_turn(Warp& warp) {
  int left = is_seeded_ ? 1 + static_cast<int>(random_below(steps_in_a_turn / 4)) : steps_in_a_turn;
  ends_turn_ = false;
  while ((warp.alive & ~warp.waiting) != 0) {
    const Choice choice = choose_lanes(warp);
    left -= run_together(warp, choice.step, choice.lanes, choice.limit, left);
    if (left <= 0 || ends_turn_) {
      // With a seed, a time slice can be short even if no lane spins. Yielding after every slice
      // would keep the warp diverged.
      warp.yielded |= !is_seeded_ || ends_turn_ || random_below(8) == 0 ? choice.lanes : 0;
      return;
    }
  }
}

int Scheduler::run_together(Warp& warp, std::uint32_t step, LaneMask lanes, std::uint32_t limit,
                            int most) {
  const std::vector<Step>& steps = cluster_.program.steps;
  const auto guarded = [&](std::uint32_t index) {
    const Predicate guard = steps[index].guard;
    return Execution(cluster_, warp, index,
                     guard.slot == Slot::one ? lanes : lanes & warp.lanes_where(guard));
  };
  if (!steps[step].is_plain) {
    Execution execution = guarded(step);
    const LaneMask skipped = lanes & ~execution.lanes;
    run_step(execution, lanes);
    for_each_lane(execution.lanes | skipped, [&](unsigned lane) { ++warp.next_step[lane]; });
    return 1;
  }
  int count = 0;
  for (; steps[step].is_plain && step < limit && count < most && !ends_turn_; ++step, ++count) {
    Execution execution = guarded(step);
    run_step(execution, lanes);
  }
  warp.go_to(step, lanes);
  return count;
}

void Scheduler::run_step(Execution& execution, LaneMask unguarded) {
  const Grid& grid = cluster_.grid;
  const Step& step = cluster_.program.steps[execution.step];
  if (++cluster_.steps_run > grid.options.instruction_budget) {
    stop(cluster_, execution.site_of(execution.lanes != 0 ? execution.lanes : execution.warp.alive),
         {FindingKind::deadlock,
          fmt::format("the cluster is still running after {} warp instructions",
                      grid.options.instruction_budget),
          "check the loop's exit condition; if the loop does end, raise the instruction budget "
          "(--budget)",
          waiters_in_words(cluster_)});
  }
  cluster_.program.frontend->prepare(execution, unguarded);
  if (execution.lanes == 0) {
    return;
  }
  if (is_observed_) {
    run_observed(execution);
  } else {
    step.action(execution);
  }
  if (execution.ends_turn) {
    ends_turn_ = true;
    note_idle_poll(execution);
  }
}

// Detects a spin on memory that never changes, long before it uses up the instruction budget.
void Scheduler::note_idle_poll(const Execution& execution) {
  idle_polls_ = std::exchange(cluster_.changes, 0) == 0 ? idle_polls_ + 1 : 0;
  const std::uint64_t most = cluster_.grid.options.instruction_budget / 50;
  if (idle_polls_ > most) {
    stop(cluster_, execution.site(),
         {FindingKind::deadlock,
          fmt::format(
              "this thread spins, and no memory has changed while the grid polled it {} times",
              most),
          "check that some thread writes the value that this one waits for; blocks that wait for "
          "each other must all fit on the GPU at once",
          waiters_in_words(cluster_)});
  }
}

// Delivers the oldest signal that a thread is waiting for, or otherwise the oldest signal. Those
// before it in its queue land first.
void Scheduler::land_one_signal() {
  std::deque<PendingSignal>& signals = cluster_.pending_signals;
  auto chosen = std::ranges::find_if(signals, [&](const PendingSignal& signal) {
    return std::ranges::any_of(cluster_.blocks[signal.mbarrier >> 24U].warps,
                               [&](const Warp& warp) {
                                 return warp.waiting_on({Wait::On::mbarrier, signal.mbarrier}) != 0;
                               });
  });
  if (chosen == signals.end()) {
    chosen = signals.begin();
  }
  const std::optional<std::uint32_t> queue = chosen->queue;
  const auto end = std::next(chosen);
  const auto is_due = [&](const PendingSignal& signal) {
    return signal.queue == queue;
  };
  const auto first =
      queue ? std::stable_partition(signals.begin(), end, std::not_fn(is_due)) : chosen;
  std::for_each(first, end, [](const PendingSignal& signal) { signal.land(); });
  signals.erase(first, end);
}

void Scheduler::time_out_waits(bool is_idle) {
  idle_timeouts_ = cluster_.progress == progress_seen_ ? idle_timeouts_ + (is_idle ? 1 : 0) : 0;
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

}  // namespace warpsmith::interp
