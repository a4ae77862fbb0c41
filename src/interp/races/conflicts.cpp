#include "interp/races/conflicts.hpp"

#include <fmt/core.h>

#include "interp/machine/barriers.hpp"

namespace warpsmith::interp {
namespace {

bool is_asynchronous(Agent agent) {
  return agent != Agent::thread && agent != Agent::barrier_init;
}

std::string action_in_words(Agent agent, Use use) {
  if (agent == Agent::barrier_init) {
    return "mbarrier.init";
  }
  if (agent == Agent::map_read) {
    return "copy's read of the tensor map";
  }
  const std::string_view noun = use == Use::read ? "read" : "write";
  if (agent == Agent::thread || agent == Agent::lds_write) {
    return std::string(noun);
  }
  if (agent == Agent::tensor_core) {
    return fmt::format("tensor core's {}", noun);
  }
  return fmt::format("{}'s {}", agent == Agent::product ? "wgmma" : "copy", noun);
}

std::string_view wait_for(Agent agent) {
  switch (agent) {
    case Agent::copy:
      return "run cp.async.wait_group first, and then a barrier if another thread started the copy";
    case Agent::bulk_read:
      return "run cp.async.bulk.wait_group.read first, in the thread that started the store, and "
             "then a barrier";
    case Agent::bulk_write:
      return "store each part of the tensor once, or run cp.async.bulk.wait_group, without .read, "
             "before the release";
    case Agent::product:
      return "run wgmma.wait_group (wait_for_mma in the tile builder) before the buffer is "
             "released for reuse";
    case Agent::tensor_core:
      return "release the buffer with a tcgen05.commit after its last use, not with a plain "
             "arrival, and wait for that mbarrier before reusing the buffer";
    case Agent::map_read:
      return "wait for the copies that use the tensor map before rewriting it, or alternate "
             "between two maps";
    default:
      return "first wait for the mbarrier phase that the copy signals (a pipeline stage's wait), "
             "and include all of the copy's bytes in expect_tx";
  }
}

// Two accesses, of which the earlier one may be from a cluster that has ended.
class Conflict {
 public:
  Conflict(Cluster& cluster, const Access& access, const Touch& earlier, Hazard hazard)
      : cluster_(cluster),
        access_(access),
        earlier_(earlier),
        hazard_(hazard),
        agent_(agent_of(earlier.epoch.actor)),
        site_(earlier_site()),
        block_(sibling_block(cluster.grid.launch.config, block_of(earlier.epoch.actor),
                             earlier.rank)) {}

  Occurrence occurrence() const {
    Occurrence found = {FindingKind::proxy_fence, access_.site, site_.point()};
    if (hazard_ == Hazard::unordered || hazard_ == Hazard::non_coherent) {
      const bool is_in_flight = hazard_ == Hazard::unordered && is_asynchronous(agent_);
      found.kind = is_in_flight ? FindingKind::in_flight : FindingKind::race;
      found.load = reader();
    }
    if (hazard_ == Hazard::unfenced_init) {
      // CUTLASS initializes one of its Blackwell barriers after its last fence.
      return {FindingKind::race, access_.site, site_.point(), Severity::warning};
    }
    const bool is_common = hazard_ == Hazard::unfenced_refill || hazard_ == Hazard::non_coherent ||
                           hazard_ == Hazard::map_not_acquired;
    // Code from before Volta uses volatile within a warp, and blocks use it to pass results.
    const bool is_customary = is_volatile() && (access_.space == Space::global || is_same_warp());
    found.severity = is_common || is_customary ? Severity::warning : Severity::error;
    return found;
  }

  Explanation explanation() const {
    const FindingLog& log = cluster_.grid.findings;
    const Whereabouts there = {site_.point(), block_,
                               site_.warp * cluster_.program.warp_threads + site_.first_thread()};
    Explanation text = {
        fmt::format("this {} at {} {}", action_in_words(agent_of(access_.epoch.actor), access_.use),
                    cluster_.describe_address(access_), fault()),
        std::string(cure())};
    log.name_other_access(there, text);
    if (const std::optional<StaleWait> wait = stale_wait_for_load()) {
      text.notes.push_back(describe_stale_wait(cluster_, *wait));
      text.cure = stale_wait_cure;
    }
    return text;
  }

 private:
  Site earlier_site() const {
    const Epoch& epoch = earlier_.epoch;
    const LaneMask own = epoch.actor == access_.epoch.actor ? access_.site.lanes : 0;
    const LaneMask others = epoch.lanes & ~own;
    return {earlier_.step,
            earlier_.rank,
            earlier_.warp,
            others != 0 ? others : epoch.lanes,
            static_cast<std::uint8_t>(earlier_.wave_lane),
            static_cast<Calls>(earlier_.calls)};
  }

  bool is_same_block() const { return block_ == cluster_.blocks[access_.site.block].index; }
  bool is_same_warp() const { return is_same_block() && site_.warp == access_.site.warp; }
  bool is_volatile() const {
    return access_.path == Path::volatile_data && earlier_.path == Path::volatile_data;
  }

  // The access that reads, if there is one in this cluster.
  std::optional<Site> reader() const {
    if (access_.use == Use::read) {
      return access_.site;
    }
    const bool is_here = block_ == cluster_.blocks[site_.block].index;
    return is_here && !earlier_.is_write() ? std::optional(site_) : std::nullopt;
  }

  // The reader's wait for the wrong phase, if it was on the mbarrier that the other access signals.
  std::optional<StaleWait> stale_wait_for_load() const {
    const std::optional<Site> site = reader();
    const std::optional<StaleWait> wait = site ? cluster_.warp_at(*site).stale_wait : std::nullopt;
    if (!wait) {
      return std::nullopt;
    }
    const Actor loader = loader_of(cluster_, wait->mbarrier);
    return loader == earlier_.epoch.actor || loader == access_.epoch.actor ? wait : std::nullopt;
  }

  std::string fault() const {
    const std::string other = action_in_words(agent_, earlier_.use);
    const std::string line = cluster_.grid.findings.line_in_brief(site_.point());
    switch (hazard_) {
      case Hazard::unordered:
        return is_asynchronous(agent_)
                   ? fmt::format("happens while the {} from {} may still be in flight", other, line)
                   : fmt::format("races with the {} at {}", other, line);
      case Hazard::non_coherent:
        if (!earlier_.is_write()) {
          return fmt::format("may be missed by the read at {}, because .nc loads are not coherent",
                             line);
        }
        return fmt::format("may miss the write at {}, because .nc loads are not coherent", line);
      case Hazard::unfenced_init:
        return fmt::format(
            "may miss the mbarrier.init at {}, because no fence comes between that and the "
            "relaxed barrier",
            line);
      case Hazard::unfenced_refill:
        return fmt::format(
            "may overtake the {} at {}, because there is no proxy fence between them", other, line);
      default:
        return fmt::format("may miss the write at {}, because there is no proxy fence between them",
                           line);
    }
  }

  std::string_view cure() const {
    switch (hazard_) {
      case Hazard::unfenced_write:
        return access_.space == Space::global
                   ? "run fence.proxy.async.global between the write and this copy"
                   : "run fence.proxy.async after the write, and before any barrier between the "
                     "write and this read";
      case Hazard::unfenced_refill:
        return "run fence.proxy.async after the last access, before the buffer is released";
      case Hazard::map_not_released:
        return "run fence.proxy.tensormap::generic.release after the map is written";
      case Hazard::map_not_acquired:
        return "run fence.proxy.tensormap::generic.acquire before the copy";
      case Hazard::non_coherent:
        return "leave out .nc (in CUDA, __ldg or const __restrict__) for what the launch writes";
      default:
        return cluster_.program.runs_waves() ? missing_order_of_waves() : missing_order();
    }
  }

  std::string_view missing_order() const {
    if (is_asynchronous(agent_)) {
      return wait_for(agent_);
    }
    if (agent_ == Agent::barrier_init) {
      return is_same_block()
                 ? "put a barrier between mbarrier.init and every other thread's use"
                 : "follow mbarrier.init with fence.mbarrier_init and a cluster barrier";
    }
    if (is_same_block()) {
      return is_volatile() ? "put a barrier between the two, because volatile orders nothing"
                           : "put a barrier between the two; bar.warp.sync is enough within a warp";
    }
    return access_.space == Space::global
               ? "give each block its own part of the buffer, use atomics, or fence before setting "
                 "a flag that the other block reads"
               : "put a cluster barrier that is not .relaxed, or an mbarrier, between the two";
  }

  std::string_view missing_order_of_waves() const {
    if (agent_ == Agent::copy) {
      return "wait for the load with s_waitcnt vmcnt, and then at s_barrier if another wave reads";
    }
    if (access_.space == Space::shared) {
      return "put s_waitcnt lgkmcnt(0) and then s_barrier between the two";
    }
    return is_same_block()
               ? "put s_waitcnt vmcnt(0) and then s_barrier between the two"
               : "give each workgroup its own part of the buffer, use atomics, or write "
                 "the caches back before setting a flag that the other workgroup reads";
  }

  Cluster& cluster_;
  const Access& access_;
  const Touch& earlier_;
  Hazard hazard_;
  Agent agent_;
  Site site_;
  std::uint64_t block_;
};

void report_unordered(Cluster& cluster, const Access& access, const EarlierAccess& earlier,
                      bool is_same_stream) {
  // CUB makes dependent launches even of kernels that were built for a GPU without them.
  const bool cannot_wait = is_same_stream && cluster.program.predates_dependent_launch;
  Occurrence found = {FindingKind::race, access.site};
  found.severity = cannot_wait ? Severity::warning : earlier.severity();
  found.load = access.use == Use::read ? std::optional(access.site) : std::nullopt;
  report(cluster, found, [&] {
    Explanation text = {
        fmt::format("{} races with {}, {}", cluster.describe(access), earlier.in_words(),
                    is_same_stream ? "which this dependent launch has not waited for"
                                   : "which is on another stream"),
        earlier.cure(), earlier.notes(), earlier.frames()};
    if (is_same_stream) {
      text.cure = cannot_wait
                      ? "build the kernel for sm_90 or later, where it can run griddepcontrol.wait"
                      : "run griddepcontrol.wait before this access";
    }
    return text;
  });
}

}  // namespace

void report_conflict(Cluster& cluster, const Access& access, const Touch& earlier, Hazard hazard) {
  const Conflict conflict(cluster, access, earlier, hazard);
  report(cluster, conflict.occurrence(), [&] { return conflict.explanation(); });
}

void check_against_earlier_work(Cluster& cluster, const Access& access) {
  const Launch& launch = cluster.grid.launch;
  if (launch.find_unordered) {
    if (const std::optional<EarlierAccess> earlier = launch.find_unordered(access)) {
      report_unordered(cluster, access, *earlier, false);
    }
  }
  if (launch.previous == nullptr ||
      cluster.warp_at(access.site).clocks.have_seen(access.site.lanes, end_of_previous_launch)) {
    return;
  }
  if (const std::optional<Use> use = launch.previous->bytes.conflict(access.address, access.size,
                                                                     access.use, access.strength)) {
    report_unordered(cluster, access, {launch.previous->work, *use, access.address, access.size},
                     true);
  }
}

}  // namespace warpsmith::interp
