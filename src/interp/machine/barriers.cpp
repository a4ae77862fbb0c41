#include "interp/machine/barriers.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

namespace warpsmith::interp {
namespace {

[[noreturn]] void misuse(const Execution& execution, std::string message, std::string cure) {
  stop(execution.cluster, execution.site(),
       {FindingKind::barrier, std::move(message), std::move(cure)});
}

void release_block_barrier_if_full(Block& block, std::uint32_t number) {
  BlockBarrier& state = block.barriers.at(number);
  if (state.arrived == 0 || state.arrived < block.awaited_at(state)) {
    return;
  }
  BlockBarrier barrier = std::exchange(state, {});
  barrier.round->is_complete = true;
  if (barrier.expected == 0) {
    barrier.clock.join(block.exited);
  }
  const auto clock = std::make_shared<const Clock>(std::move(barrier.clock));
  for (Warp& warp : block.warps) {
    const LaneMask lanes = warp.waiting_on({Wait::On::block_barrier, number});
    if (lanes == 0) {
      continue;
    }
    warp.clocks.adopt(all_lanes, clock);
    const std::uint64_t result =
        warp.tally ? std::exchange(warp.tally, nullptr)(barrier.voters, barrier.in_favour) : 0;
    Row& results = warp.row(std::exchange(warp.tally_slot, Slot::sink));
    for_each_lane(lanes, [&](unsigned lane) {
      results[lane] = result;
      ++warp.next_step[lane];
    });
    warp.waiting &= ~lanes;
  }
}

void release_cluster_barrier_if_full(Cluster& cluster) {
  bool has_arrivals = false;
  for (const Block& block : cluster.blocks) {
    for (const Warp& warp : block.warps) {
      if ((warp.alive & ~warp.cluster_arrived) != 0) {
        return;
      }
      has_arrivals |= warp.cluster_arrived != 0;
    }
  }
  if (!has_arrivals) {
    return;
  }
  for (Block& block : cluster.blocks) {
    cluster.barrier_arrivals.join(block.exited);
    for (Warp& warp : block.warps) {
      warp.cluster_released |= std::exchange(warp.cluster_arrived, 0);
      warp.waiting &= ~warp.waiting_on(Wait::On::cluster_barrier);
    }
  }
  cluster.barrier_completed = std::make_shared<const Clock>(cluster.barrier_arrivals);
}

Explanation explain_early_exit(const Execution& execution, Agent agent) {
  const FindingLog& log = execution.cluster.grid.findings;
  const std::string note =
      fmt::format("that block ends at {}, with {}", log.line_in_words(execution.site().point()),
                  log.thread_in_words(whereabouts(execution.cluster, execution.site())));
  if (agent == Agent::thread) {
    return {"this accesses the shared memory of another block, which may already have exited",
            "end the kernel with a cluster barrier, so that no block exits while another may still "
            "access its shared memory",
            {note}};
  }
  return {"this copy may still be in flight when the block whose shared memory it uses exits",
          agent == Agent::load ? "wait for the copy's mbarrier before the block ends"
                               : "run cp.async.bulk.wait_group.read 0 before the thread ends",
          {note}};
}

// A block's shared memory is freed when it exits, so every bulk copy or remote access to that
// memory must be ordered before the exit.
void check_obligations(const Execution& execution) {
  const Block& block = execution.block();
  Cluster& cluster = execution.cluster;
  for (const auto& [key, obligation] : block.obligations) {
    Epoch open = obligation.epoch;
    open.lanes = block.exited.unseen(open);
    if (block.exited.unseen(open, Mark::lifetime) == 0) {
      continue;
    }
    const Agent agent = agent_of(open.actor);
    // The manual asks for a wait after the last bulk store, but shipped kernels leave it out.
    report(cluster,
           {agent == Agent::thread ? FindingKind::barrier : FindingKind::in_flight, obligation.site,
            execution.step, agent == Agent::bulk_read ? Severity::warning : Severity::error},
           [&] { return explain_early_exit(execution, agent); });
  }
}

// Until a barrier resets, it cannot tell a warp's second arrival from another warp's first.
void check_second_arrival(Execution& execution, const BarrierArrival& arrival) {
  Warp& warp = execution.warp;
  const auto first = warp.early_arrivals.extract(arrival.barrier);
  const auto has_seen = [&](const Epoch& epoch) {
    return warp.clocks.come_after(execution.lanes, epoch);
  };
  if (first.empty() || (first.mapped().round->is_complete &&
                        std::ranges::all_of(first.mapped().round->arrivals, has_seen))) {
    return;
  }
  // FlashAttention 3 lets a warpgroup open its own barrier, with an arrival and then a wait.
  const std::uint32_t step = first.mapped().step;
  report(execution.cluster,
         {FindingKind::barrier, execution.site(), step,
          arrival.waits ? Severity::warning : Severity::error},
         [&]() -> Explanation {
           return {
               fmt::format("this warp reaches barrier {} again, although the barrier may not "
                           "have reset since the warp's arrival at {}",
                           arrival.barrier, execution.cluster.grid.findings.line_in_words(step)),
               "between the two, wait for the other warps, for example at a second barrier"};
         });
}

// Since Volta such a barrier works, but the manual does not allow it.
void check_same_instruction(Execution& execution, BlockBarrier& state) {
  const std::uint32_t first = state.aligned_step.value_or(execution.step);
  state.aligned_step = first;
  const LaneMask elsewhere = lanes_with(
      execution.lanes, [&](unsigned lane) { return execution.warp.next_step[lane] != first; });
  if (elsewhere == 0) {
    return;
  }
  const Site site =
      execution.warp.site_at(execution.warp.next_step[first_lane(elsewhere)], elsewhere);
  report(execution.cluster, {FindingKind::barrier, site, first, Severity::warning},
         [&]() -> Explanation {
           return {fmt::format("every thread of the block must run the same aligned barrier, but "
                               "others run the one at {}",
                               execution.cluster.grid.findings.line_in_words(first)),
                   "move the barrier out of the branch, or use barrier.sync without .aligned"};
         });
}

}  // namespace

void arrive_at_block_barrier(Execution& execution, BarrierArrival arrival) {
  Block& block = execution.block();
  if (arrival.barrier >= block.barriers.size() || arrival.threads % warp_size != 0) {
    misuse(execution,
           fmt::format("this uses barrier {} with a count of {} threads, but the barrier number "
                       "must be 0 to 15 and the count a multiple of 32",
                       arrival.barrier, arrival.threads),
           "use one of the 16 barriers, and count 32 threads for each warp that takes part");
  }
  BlockBarrier& state = block.barriers.at(arrival.barrier);
  if (state.arrived != 0 && block.awaited_at({0, arrival.threads}) != block.awaited_at(state)) {
    misuse(execution,
           fmt::format("this arrives at barrier {} with a count of {} threads, but other warps "
                       "have arrived with a different count, {}",
                       arrival.barrier, block.awaited_at({0, arrival.threads}),
                       block.awaited_at(state)),
           "use the same count in every warp, or give each group of warps its own barrier");
  }
  check_second_arrival(execution, arrival);
  if (arrival.is_aligned && arrival.threads == 0) {
    check_same_instruction(execution, state);
  }
  if (state.round == nullptr) {
    state.round = std::make_shared<BarrierRound>();
  }
  state.round->arrivals.push_back(execution.warp.clocks.now(execution.lanes));
  state.expected = arrival.threads;
  state.arrived += warp_size;
  state.voters += static_cast<std::uint32_t>(std::popcount(execution.lanes));
  state.in_favour += static_cast<std::uint32_t>(std::popcount(arrival.in_favour & execution.lanes));
  state.clock.join(execution.warp.clocks.release(all_lanes));
  ++execution.cluster.progress;
  if (arrival.waits) {
    execution.wait(execution.lanes, {Wait::On::block_barrier, arrival.barrier});
  } else {
    execution.warp.early_arrivals[arrival.barrier] = {execution.step, state.round};
  }
  release_block_barrier_if_full(block, arrival.barrier);
}

void arrive_at_cluster_barrier(Execution& execution, bool is_relaxed) {
  Warp& warp = execution.warp;
  if ((execution.lanes & (warp.cluster_arrived | warp.cluster_released)) != 0) {
    misuse(execution, "this thread arrives at the cluster barrier again, with no wait in between",
           "follow each barrier.cluster.arrive with a barrier.cluster.wait");
  }
  warp.cluster_arrived |= execution.lanes;
  Cluster& cluster = execution.cluster;
  ++cluster.progress;
  const Clock released = warp.clocks.release(execution.lanes);
  cluster.barrier_arrivals.join(is_relaxed ? released.published(Mark::device_fence) : released);
  cluster.barrier_arrivals.join(released.elapsed());
  release_cluster_barrier_if_full(cluster);
}

void wait_at_cluster_barrier(Execution& execution) {
  Warp& warp = execution.warp;
  if ((execution.lanes & ~(warp.cluster_arrived | warp.cluster_released)) != 0) {
    misuse(execution, "this thread waits at the cluster barrier without having arrived",
           "put a barrier.cluster.arrive before the wait");
  }
  execution.wait(execution.lanes & warp.cluster_arrived, {Wait::On::cluster_barrier});
  warp.cluster_released &= ~execution.lanes;
  warp.clocks.acquire(execution.lanes, execution.cluster.barrier_completed);
}

void exit_lanes(Execution& execution) {
  Warp& warp = execution.warp;
  Block& block = execution.block();
  block.exited.join(warp.clocks.release(execution.lanes));
  ++execution.cluster.progress;
  warp.alive &= ~execution.lanes;
  warp.waiting &= ~warp.waiting_on(Wait::On::warp);
  block.living_warps -= warp.alive == 0 ? 1 : 0;
  if (block.living_warps == 0) {
    check_obligations(execution);
  }
  for (std::uint32_t number = 0; number < block.barriers.size(); ++number) {
    release_block_barrier_if_full(block, number);
  }
  release_cluster_barrier_if_full(execution.cluster);
  execution.lanes = 0;
}

}  // namespace warpsmith::interp
