#include "interp/barriers.hpp"

#include <cstdlib>
#include <utility>

#include <fmt/core.h>

#include "interp/findings.hpp"
#include "support/text.hpp"

namespace warpsmith::interp {
namespace {

using Kind = Synchronization::Kind;

void release_block_barrier_if_full(Cluster& cluster, Block& block, std::uint32_t number) {
  BlockBarrier& barrier = block.barriers.at(number);
  if (barrier.arrived == 0 || barrier.arrived < block.awaited_at(barrier)) {
    return;
  }
  barrier = {};
  for (Warp& warp : block.warps) {
    const LaneMask lanes = warp.waiting_on({Wait::On::block_barrier, number});
    if (lanes == 0) {
      continue;
    }
    const std::uint32_t step = warp.next_step[std::countr_zero(lanes)];
    cluster.synchronize({{step, warp.block, warp.index, lanes}, Kind::block_wait, number});
    for_each_lane(lanes, [&](unsigned lane) { ++warp.next_step[lane]; });
    warp.waiting &= ~lanes;
  }
}

void release_cluster_barrier_if_full(Cluster& cluster) {
  for (const Block& block : cluster.blocks) {
    for (const Warp& warp : block.warps) {
      if ((warp.alive & ~warp.cluster_arrived) != 0) {
        return;
      }
    }
  }
  for (Block& block : cluster.blocks) {
    for (Warp& warp : block.warps) {
      warp.cluster_released |= std::exchange(warp.cluster_arrived, 0);
      warp.waiting &= ~warp.waiting_on(Wait::On::cluster_barrier);
    }
  }
}

}  // namespace

void arrive_at_block_barrier(Execution& execution, std::uint64_t barrier, std::uint64_t threads,
                             bool waits) {
  Block& block = execution.block();
  if (barrier >= block.barriers.size() || threads % warp_size != 0) {
    report(execution.cluster, execution.site(), "barrier",
           fmt::format("barrier {} for {} threads: the number must be 0 to 15, and the count a "
                       "multiple of 32",
                       barrier, threads));
  }
  BlockBarrier& state = block.barriers.at(barrier);
  if (state.arrived != 0 &&
      block.awaited_at({0, static_cast<std::uint32_t>(threads)}) != block.awaited_at(state)) {
    report(execution.cluster, execution.site(), "barrier",
           fmt::format("others have arrived at barrier {} with a different count, {}", barrier,
                       block.awaited_at(state)));
  }
  state.expected = static_cast<std::uint32_t>(threads);
  state.arrived += warp_size;
  ++execution.cluster.progress;
  execution.synchronize(Kind::block_arrive, barrier);
  const auto number = static_cast<std::uint32_t>(barrier);
  if (waits) {
    execution.wait(execution.lanes, {Wait::On::block_barrier, number});
  }
  release_block_barrier_if_full(execution.cluster, block, number);
}

void arrive_at_cluster_barrier(Execution& execution) {
  Warp& warp = execution.warp;
  if ((execution.lanes & (warp.cluster_arrived | warp.cluster_released)) != 0) {
    report(execution.cluster, execution.site(), "barrier",
           "this thread arrives at the cluster barrier again, with no wait in between");
  }
  warp.cluster_arrived |= execution.lanes;
  ++execution.cluster.progress;
  execution.synchronize(Kind::cluster_arrive);
  release_cluster_barrier_if_full(execution.cluster);
}

void wait_at_cluster_barrier(Execution& execution) {
  Warp& warp = execution.warp;
  if ((execution.lanes & ~(warp.cluster_arrived | warp.cluster_released)) != 0) {
    report(execution.cluster, execution.site(), "barrier",
           "this thread waits at the cluster barrier without having arrived");
  }
  execution.wait(execution.lanes & warp.cluster_arrived, {Wait::On::cluster_barrier});
  if (execution.lanes != 0) {
    warp.cluster_released &= ~execution.lanes;
    execution.synchronize(Kind::cluster_wait);
  }
}

std::uint32_t locate_mbarrier(Cluster& cluster, Site site, Space space, std::uint64_t address,
                              bool may_be_remote) {
  Access access = {site, space, address, 8, 8, false, Agent::barrier, may_be_remote};
  cluster.resolve(access);
  if (access.space != Space::shared) {
    report(cluster, site, "barrier", "an mbarrier must be in shared memory");
  }
  cluster.access(access);
  return static_cast<std::uint32_t>(access.address);
}

Mbarrier& mbarrier_at(Cluster& cluster, Site site, std::uint32_t address) {
  const auto found = cluster.mbarriers.find(address);
  if (found == cluster.mbarriers.end()) {
    report(cluster, site, "barrier",
           fmt::format("the mbarrier at shared offset {} is used before mbarrier.init; a barrier "
                       "must stand between the two",
                       shared_address(0, address) - shared_base));
  }
  return found->second;
}

void update_mbarrier(Cluster& cluster, Site site, std::uint32_t address, std::int64_t arrivals,
                     std::int64_t bytes) {
  Mbarrier& barrier = mbarrier_at(cluster, site, address);
  if (arrivals > barrier.pending) {
    report(cluster, site, "barrier",
           fmt::format("{} at an mbarrier whose phase lacks only {} (and {} bytes)",
                       count_of(arrivals, "arrival"), barrier.pending, barrier.bytes));
  }
  barrier.pending -= arrivals;
  barrier.bytes += bytes;
  if (std::abs(barrier.bytes) > max_mbarrier_count) {
    report(cluster, site, "barrier",
           fmt::format("an mbarrier counts at most {} bytes, not {}", max_mbarrier_count,
                       barrier.bytes));
  }
  ++cluster.progress;
  if (bytes != 0) {
    cluster.synchronize(
        {site, bytes > 0 ? Kind::mbarrier_expect : Kind::mbarrier_complete, address});
  }
  if (arrivals != 0) {
    cluster.synchronize({site, Kind::mbarrier_arrive, address});
  }
  if (barrier.pending == 0 && barrier.bytes == 0) {
    ++barrier.phase;
    barrier.pending = barrier.expected;
    for (Warp& warp : cluster.blocks[address >> 24U].warps) {
      warp.waiting &= ~warp.waiting_on({Wait::On::mbarrier, address});
    }
  }
}

void exit_lanes(Execution& execution) {
  Warp& warp = execution.warp;
  for (auto& [lane, stores] : warp.bulk_stores) {
    if ((execution.lanes & lane_bit(lane)) != 0) {
      stores.commit();
      stores.complete(0);
    }
  }
  execution.synchronize(Kind::exit);
  ++execution.cluster.progress;
  warp.alive &= ~execution.lanes;
  warp.waiting &= ~warp.waiting_on(Wait::On::warp);
  for (std::uint32_t number = 0; number < execution.block().barriers.size(); ++number) {
    release_block_barrier_if_full(execution.cluster, execution.block(), number);
  }
  release_cluster_barrier_if_full(execution.cluster);
}

}  // namespace warpsmith::interp
