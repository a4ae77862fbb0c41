#include "interp/ptx/tcgen05/hazards.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "interp/machine/barriers.hpp"

namespace warpsmith::interp {
namespace {

bool is_transfer(const TensorAccess& access) {
  return access.operation == TensorOperation::load || access.operation == TensorOperation::store;
}

bool is_queued(const TensorAccess& access) {
  return !is_transfer(access) && access.operation != TensorOperation::dealloc;
}

Epoch end_of(const TensorAccess& access) {
  const Agent transfer = access.use == Use::read ? Agent::tensor_load : Agent::tensor_store;
  return completion_of(access.issue, is_queued(access) ? Agent::tensor_core : transfer,
                       access.site.warp);
}

bool overlap(const Region& a, const Region& b) {
  return (a.lanes & b.lanes) != 0 && a.column < b.end() && b.column < a.end();
}

bool contains(const Region& outer, const Region& inner) {
  return (inner.lanes & ~outer.lanes) == 0 && outer.column <= inner.column &&
         inner.end() <= outer.end();
}

// The tensor core keeps the order of issue, except that an mma's result reaches a later mma only as
// the same accumulator. The manual promises less, but compilers rely on the rest: they overwrite
// scales, and an A in tensor memory, right behind the mma that reads them.
bool keep_their_order(const TensorAccess& earlier, const TensorAccess& later) {
  if (earlier.operation == TensorOperation::mma && earlier.use != Use::read &&
      later.operation == TensorOperation::mma) {
    return later.use != Use::read && earlier.accumulator == later.accumulator;
  }
  return is_queued(earlier) && is_queued(later);
}

// An earlier access that may not have finished. It may not even have been issued.
struct TensorConflict {
  Occurrence occurrence() const {
    Occurrence found = {FindingKind::in_flight, later.site, earlier.site.step};
    if (!is_issued && later.operation == TensorOperation::dealloc) {
      found.kind = FindingKind::tensor_memory;
      return found;
    }
    found.kind = is_issued || is_queued(earlier) ? FindingKind::in_flight : FindingKind::race;
    for (const TensorAccess* access : {&earlier, &later}) {
      found.load = access->operation == TensorOperation::load ? access->site : found.load;
    }
    // The manual asks for a wait, but one warp's loads and stores are said to keep their order.
    if (is_transfer(earlier) && is_transfer(later) && earlier.issue.actor == later.issue.actor) {
      found.severity = Severity::warning;
    }
    return found;
  }

  Explanation explanation() const {
    const FindingLog& log = cluster.grid.findings;
    const std::string columns =
        describe_columns(later, std::max(earlier.region.column, later.region.column),
                         std::min(earlier.region.end(), later.region.end()));
    Explanation text = {fmt::format("this {} {}, {}", verb_of(later), columns, fault()), cure()};
    log.name_other_access(whereabouts(cluster, earlier.site), text);
    const std::optional<StaleWait>& wait = cluster.warp_at(later.site).stale_wait;
    if (wait && is_queued(earlier)) {
      text.notes.push_back(describe_stale_wait(cluster, *wait));
    }
    return text;
  }

  std::string fault() const {
    constexpr std::array names = {"ld", "st", "mma", "cp", "shift"};
    const char* name = names.at(static_cast<std::size_t>(earlier.operation));
    const std::string line = cluster.grid.findings.line_in_brief(earlier.site.point());
    if (is_issued || is_queued(earlier)) {
      return fmt::format("while the tcgen05.{} from {} may still be {} there", name, line,
                         earlier.use == Use::read ? "reading" : "writing");
    }
    return fmt::format("but nothing orders it after the tcgen05.{} at {}, which {} there", name,
                       line, verb_of(earlier));
  }

  std::string cure() const {
    if (is_transfer(earlier)) {
      return cure_after_transfer();
    }
    if (!is_queued(later)) {
      return "follow the other access with tcgen05.commit in the same thread, and wait for that "
             "phase of its mbarrier before this one";
    }
    return is_issued ? "commit the earlier mma and wait for its mbarrier; only those with the same "
                       "accumulator and shape keep their order"
                     : "issue both from one elected thread, or put a barrier between the two";
  }

  std::string cure_after_transfer() const {
    const std::string wait = earlier.use == Use::read ? "tcgen05.wait::ld after the load"
                                                      : "tcgen05.wait::st after the store";
    if (is_issued) {
      return fmt::format(
          "run {}, before this access and before any barrier or arrival between them", wait);
    }
    return fmt::format("run {}, and then put {} or an mbarrier between the two", wait,
                       earlier.site.block == later.site.block ? "a barrier" : "a cluster barrier");
  }

  Cluster& cluster;
  const TensorAccess& earlier;
  const TensorAccess& later;
  bool is_issued;  // Whether its issue, at least, is ordered before the later access.
};

}  // namespace

Epoch completion_of(Epoch issue, Agent agent, std::uint32_t warp) {
  return {actor(block_of(issue.actor), agent, warp), issue.time, issue.lanes};
}

void check_order(Cluster& cluster, const TensorAccess& access,
                 std::span<const TensorAccess> history) {
  const Warp& warp = cluster.warp_at(access.site);
  const LaneMask lanes = access.site.lanes;
  for (const TensorAccess& earlier : history) {
    if ((earlier.use == Use::read && access.use == Use::read) ||
        !overlap(earlier.region, access.region) || warp.clocks.come_after(lanes, end_of(earlier))) {
      continue;
    }
    const bool is_issued = warp.clocks.come_after(lanes, earlier.issue);
    if (!is_issued || !keep_their_order(earlier, access)) {
      const TensorConflict conflict = {cluster, earlier, access, is_issued};
      report(cluster, conflict.occurrence(), [&] { return conflict.explanation(); });
    } else if (earlier.issue.actor != access.issue.actor || earlier.issue.lanes != lanes) {
      state_of(warp).tensor_work.queued_behind[first_lane(lanes)].join(Clock(end_of(earlier)));
    }
  }
}

void record(const TensorAccess& access, std::vector<TensorAccess>& history) {
  std::erase_if(history, [&](const TensorAccess& earlier) {
    const bool is_own_read = earlier.use == Use::read && earlier.operation == access.operation &&
                             earlier.issue.actor == access.issue.actor &&
                             earlier.issue.lanes == access.issue.lanes;
    return (access.use != Use::read || is_own_read) && contains(access.region, earlier.region);
  });
  history.push_back(access);
}

}  // namespace warpsmith::interp
