#include "interp/races/ordering.hpp"

#include <utility>

namespace warpsmith::interp {
namespace {

Published& published_in(Cluster& cluster, Space space) {
  return space == Space::shared ? cluster.published : cluster.grid.published;
}

}  // namespace

void fence(Execution& execution, Strength scope) {
  const Clock known = execution.warp.clocks.release(execution.lanes);
  Clock marks = known.marked(Mark::block_fence);
  if (scope == Strength::device) {
    marks.join(known.marked(Mark::device_fence));
  }
  execution.warp.clocks.acquire(execution.lanes, std::move(marks));
}

// Each lane fences only its own writes, and those that it has seen.
void proxy_fence(Execution& execution) {
  execution.warp.clocks.mark_each(execution.lanes, Mark::proxy_fence);
}

void barrier_init_fence(Execution& execution) {
  WarpClocks& clocks = execution.warp.clocks;
  clocks.acquire(execution.lanes,
                 clocks.release(execution.lanes).marked(Mark::device_fence, Agent::barrier_init));
}

void acquire_at(Cluster& cluster, const Access& access) {
  const Published& published = published_in(cluster, access.space);
  const auto found = published.empty() ? published.end() : published.find(access.address);
  if (found != published.end()) {
    cluster.warp_at(access.site).clocks.acquire(access.site.lanes, found->second);
  }
}

void release_at(Cluster& cluster, const Access& access, bool releases_all) {
  WarpClocks& clocks = cluster.warp_at(access.site).clocks;
  const bool is_shared = access.space == Space::shared;
  const bool reaches_reader =
      is_shared || (access.space == Space::global && access.strength == Strength::device);
  if (!reaches_reader || (!releases_all && !clocks.have_marks(access.site.lanes))) {
    return;
  }
  Clock released = clocks.release(access.site.lanes);
  if (!releases_all) {
    released = released.published(is_shared ? Mark::block_fence : Mark::device_fence);
  }
  if (released.empty()) {
    return;
  }
  SharedClock& published = published_in(cluster, access.space)[access.address];
  if (published != nullptr) {
    released.join(*published);
  }
  published = std::make_shared<const Clock>(std::move(released));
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
