// Writes the finding for two accesses that are not ordered.
#include <fmt/core.h>

#include "interp/machine/machine.hpp"

namespace warpsmith::interp {
namespace {

bool is_asynchronous(Agent agent) {
  return agent != Agent::thread && agent != Agent::barrier_init;
}

std::string action_in_words(Agent agent, bool is_write) {
  if (agent == Agent::barrier_init) {
    return "mbarrier.init";
  }
  const std::string_view noun = is_write ? "write" : "read";
  if (agent == Agent::thread || agent == Agent::lds_write) {
    return std::string(noun);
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
      return "run cp.async.bulk.wait_group, without .read, before the release";
    case Agent::product:
      return "run wgmma.wait_group before the buffer is released for reuse";
    default:
      return "first wait for the mbarrier phase that the copy signals, and include all of the "
             "copy's bytes in expect_tx";
  }
}

std::string_view cure_for(const Access& access, const Conflict& earlier, bool is_same_block) {
  if (earlier.lacks_only_proxy_fence) {
    return "run fence.proxy.async after the write, and before any barrier between the write and "
           "this read";
  }
  if (is_asynchronous(earlier.agent)) {
    return wait_for(earlier.agent);
  }
  if (earlier.agent == Agent::barrier_init) {
    return is_same_block ? "put a barrier between mbarrier.init and every other thread's use"
                         : "follow mbarrier.init with fence.mbarrier_init and a cluster barrier";
  }
  if (access.space == Space::global) {
    return "give each block its own part of the buffer, use atomics, or fence before setting a "
           "flag that the other block reads";
  }
  return is_same_block
             ? "put a barrier between the two; bar.warp.sync is enough within a warp"
             : "put a cluster barrier that is not .relaxed, or an mbarrier, between the two";
}

std::string_view cure_for_waves(const Access& access, const Conflict& earlier) {
  if (earlier.agent == Agent::copy) {
    return "wait for the load with s_waitcnt vmcnt, and then at s_barrier if another wave reads";
  }
  if (access.space == Space::global) {
    return "give each workgroup its own part of the buffer, use atomics, or write the caches back "
           "before setting a flag that the other workgroup reads";
  }
  return "put s_waitcnt lgkmcnt(0) and then s_barrier between the two";
}

}  // namespace

void report_conflict(const Cluster& cluster, const Access& access, const Conflict& earlier) {
  FindingLog& log = cluster.grid.findings;
  FindingKind kind = is_asynchronous(earlier.agent) ? FindingKind::in_flight : FindingKind::race;
  kind = earlier.lacks_only_proxy_fence ? FindingKind::proxy_fence : kind;
  if (!log.is_new(kind, access.site.step, earlier.at.step)) {
    return;
  }
  const Whereabouts here = whereabouts(cluster, access.site);
  const std::string other = action_in_words(earlier.agent, earlier.is_write);
  std::string fault =
      fmt::format("races with the {} at line {}", other, line_of(cluster.program, earlier.at.step));
  if (kind == FindingKind::in_flight) {
    fault = fmt::format("happens while the {} from line {} may still be in flight", other,
                        line_of(cluster.program, earlier.at.step));
  } else if (kind == FindingKind::proxy_fence) {
    fault =
        fmt::format("may miss the write at line {}, because there is no proxy fence between them",
                    line_of(cluster.program, earlier.at.step));
  }
  log.add(here,
          {kind,
           fmt::format("this {} at {} {}",
                       action_in_words(agent_of(access.epoch.actor), access.use != Use::read),
                       cluster.describe_address(access), fault),
           std::string(cluster.program.runs_waves()
                           ? cure_for_waves(access, earlier)
                           : cure_for(access, earlier, here.block == earlier.at.block)),
           {fmt::format("the other access is '{}' at {}, in {}",
                        spelling_of(cluster.program, earlier.at.step),
                        log.line_in_words(earlier.at.step), log.thread_in_words(earlier.at))}});
}

}  // namespace warpsmith::interp
