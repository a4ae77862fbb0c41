#include "interp/races/ordering.hpp"

#include <utility>

namespace warpsmith::interp {
namespace {

SharedClock published_at(const Published& published, std::uint64_t address) {
  const auto found = published.empty() ? published.end() : published.find(address);
  return found == published.end() ? nullptr : found->second;
}

void publish(Published& published, std::uint64_t address, Clock released) {
  if (released.empty()) {
    return;
  }
  SharedClock& clock = published[address];
  if (clock != nullptr) {
    released.join(*clock);
  }
  clock = std::make_shared<const Clock>(std::move(released));
}

}  // namespace

void fence(Execution& execution, Strength scope) {
  execution.warp.clocks.mark(execution.lanes, Mark::block_fence);
  if (scope == Strength::device) {
    execution.warp.clocks.mark(execution.lanes, Mark::device_fence);
  }
}

void barrier_init_fence(Execution& execution) {
  WarpClocks& clocks = execution.warp.clocks;
  clocks.acquire(execution.lanes,
                 clocks.release(execution.lanes).marked(Mark::device_fence, Agent::barrier_init));
}

void acquire_at(Cluster& cluster, const Access& access) {
  WarpClocks& clocks = cluster.warp_at(access.site).clocks;
  const auto acquire = [&](const Published& published) {
    if (const SharedClock clock = published_at(published, access.address)) {
      clocks.acquire(access.site.lanes, clock);
    }
  };
  acquire(cluster.published);
  if (access.space == Space::global) {
    cluster.require_turn();
    acquire(cluster.global->published);
    acquire(cluster.grid.global.published);
  }
}

void release_at(Cluster& cluster, const Access& access, bool releases_all) {
  WarpClocks& clocks = cluster.warp_at(access.site).clocks;
  const bool is_private = access.space != Space::shared && access.space != Space::global;
  if (is_private || (!releases_all && !clocks.have_marks(access.site.lanes))) {
    return;
  }
  const Clock known = clocks.release(access.site.lanes);
  const bool reaches_grid = access.space == Space::global && access.strength == Strength::device;
  if (releases_all) {
    publish(reaches_grid ? cluster.global->published : cluster.published, access.address, known);
    return;
  }
  publish(cluster.published, access.address, known.published(Mark::block_fence));
  if (reaches_grid) {
    publish(cluster.global->published, access.address, known.published(Mark::device_fence));
  }
}

void release_reads_at(Cluster& cluster, const Access& access) {
  if (access.space == Space::global && access.strength == Strength::device) {
    const Clock known = cluster.warp_at(access.site).clocks.release(access.site.lanes);
    publish(cluster.global->published, access.address, known.elapsed());
  }
}

void note_poll(Execution& execution, std::uint64_t digest, bool is_global) {
  if (std::exchange(execution.warp.last_polls[execution.step], digest) == digest) {
    execution.ends_turn = true;
    execution.cluster.global_polls += is_global ? 1 : 0;
  }
}

void PollDigest::add(const Access& access, const std::byte* bytes) {
  constexpr std::uint64_t prime = 0x100'0000'01B3;
  digest_ = (digest_ ^ access.address) * prime;
  for (std::uint32_t i = 0; i < access.size; ++i) {
    digest_ = (digest_ ^ static_cast<std::uint64_t>(bytes[i])) * prime;
  }
  is_global_ |= access.space == Space::global;
}

}  // namespace warpsmith::interp
