#include <algorithm>
#include <bit>
#include <cstdlib>
#include <utility>

#include <fmt/core.h>

#include "interp/machine/barriers.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::interp {
namespace {

std::uint32_t locate(Cluster& cluster, Access access) {
  Cluster::resolve(access);
  if (access.space != Space::shared) {
    stop(cluster, access.site,
         {FindingKind::barrier, "an mbarrier must be in shared memory",
          "pass a shared address if the instruction has .shared, and otherwise a generic address "
          "of shared memory"});
  }
  access.is_unchecked = true;
  cluster.access(access);
  return static_cast<std::uint32_t>(access.address);
}

}  // namespace

Access mbarrier_access(Site site, Space space, std::uint64_t address, bool may_be_remote) {
  Access access = {site, space, address, 8, 8, Use::read, may_be_remote, Strength::device};
  access.is_request = false;
  return access;
}

void init_mbarrier(Cluster& cluster, Access access, std::int64_t count) {
  const std::uint32_t address = locate(cluster, access);
  if (count < 1 || count > max_mbarrier_count) {
    stop(cluster, access.site,
         {FindingKind::barrier,
          fmt::format("an mbarrier's count must be 1 to {} arrivals, not {}", max_mbarrier_count,
                      count),
          "pass the number of arrivals that complete one phase"});
  }
  WarpClocks& clocks = cluster.warp_at(access.site).clocks;
  access.use = Use::write;
  access.strength = Strength::weak;
  access.epoch = clocks.now(access.site.lanes);
  access.epoch.actor =
      actor(cluster.blocks[access.site.block].index, Agent::barrier_init, access.site.warp);
  // Several threads may initialize an mbarrier alike, just as they may store the same value.
  const auto bytes = std::bit_cast<std::array<std::byte, 8>>(count);
  access.incoming = bytes.data();
  std::ranges::copy(bytes, cluster.access(access));
  clocks.release(access.site.lanes);  // Advances the time for the next init.
  clocks.acquire(access.site.lanes, Clock(access.epoch));
  cluster.mbarriers[address] = {.expected = count, .pending = count};
  for (Warp& warp : cluster.blocks[address >> 24U].warps) {
    warp.phases_seen.erase(address);
  }
}

Mbarrier& mbarrier_at(Cluster& cluster, Site site, std::uint32_t address) {
  const auto found = cluster.mbarriers.find(address);
  if (found == cluster.mbarriers.end()) {
    stop(cluster, site,
         {FindingKind::barrier,
          mbarrier_in_words(cluster.program, address) + " is used before mbarrier.init",
          "put a barrier between mbarrier.init and every other thread's use"});
  }
  return found->second;
}

std::uint32_t use_mbarrier(Cluster& cluster, Access access) {
  const std::uint32_t address = locate(cluster, access);
  mbarrier_at(cluster, access.site, address);
  cluster.access(access);
  return address;
}

void update_mbarrier(Cluster& cluster, Site site, std::uint32_t address,
                     const MbarrierUpdate& update) {
  Mbarrier& barrier = mbarrier_at(cluster, site, address);
  if (update.arrivals > barrier.pending) {
    stop(cluster, site,
         {FindingKind::barrier,
          fmt::format("this makes {} at {}, whose current phase needs only {} more (with "
                      "{} bytes outstanding)",
                      count_of(update.arrivals, "arrival"),
                      mbarrier_in_words(cluster.program, address), barrier.pending, barrier.bytes),
          "raise the count in mbarrier.init, or wait for the phase to complete before arriving "
          "again"});
  }
  barrier.pending -= update.arrivals;
  barrier.bytes += update.bytes;
  barrier.announced_bytes += std::max<std::int64_t>(update.bytes, 0);
  if (std::abs(barrier.bytes) > max_mbarrier_count) {
    stop(cluster, site,
         {FindingKind::barrier,
          fmt::format("{} can have at most {} bytes outstanding, but this makes it {}",
                      mbarrier_in_words(cluster.program, address), max_mbarrier_count,
                      barrier.bytes),
          "make expect_tx equal to the bytes of one phase's copies"});
  }
  ++cluster.progress;
  ++cluster.changes;
  barrier.arrivals.join(update.released);
  if (barrier.pending == 0 && barrier.bytes == 0) {
    ++barrier.phase;
    barrier.pending = barrier.expected;
    barrier.announced_bytes = 0;
    barrier.completed = std::make_shared<const Clock>(barrier.arrivals);
    for (Warp& warp : cluster.blocks[address >> 24U].warps) {
      warp.waiting &= ~warp.waiting_on({Wait::On::mbarrier, address});
    }
  }
}

Actor loader_of(const Cluster& cluster, std::uint32_t mbarrier) {
  const auto rank = std::min<std::size_t>(mbarrier >> 24U, cluster.blocks.size() - 1);
  return actor(cluster.blocks[rank].index, Agent::load, shared_address(0, mbarrier) / 8);
}

void note_passed_wait(Execution& execution, std::uint32_t address, std::uint64_t phase) {
  Warp& warp = execution.warp;
  // The lanes of a warp may pass one wait separately.
  const bool is_whole = execution.lanes == warp.alive;
  if (std::exchange(warp.phases_seen[address], phase) != phase) {
    if (warp.stale_wait && warp.stale_wait->mbarrier == address) {
      warp.stale_wait.reset();
    }
  } else if (is_whole || phase == 0) {
    warp.stale_wait = {execution.site().point(), address, phase};
  }
}

std::string describe_stale_wait(const Cluster& cluster, const StaleWait& wait) {
  return fmt::format(
      "the wait at {} did not wait for phase {} of {}, because it asks for parity {}",
      cluster.grid.findings.line_in_words(wait.point), wait.phase,
      mbarrier_in_words(cluster.program, wait.mbarrier), (wait.phase + 1) % 2);
}

void signal_later(Cluster& cluster, Site site, std::uint32_t mbarrier, MbarrierUpdate update,
                  std::optional<std::uint32_t> queue) {
  constexpr std::size_t most_pending = 65536;
  if (cluster.pending_signals.size() == most_pending) {
    cluster.pending_signals.front().land();
    cluster.pending_signals.pop_front();
  }
  cluster.pending_signals.push_back({mbarrier,
                                     [&cluster, site, mbarrier, update = std::move(update)] {
                                       update_mbarrier(cluster, site, mbarrier, update);
                                     },
                                     queue});
  ++cluster.progress;
}

}  // namespace warpsmith::interp
