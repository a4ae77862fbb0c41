// Reports a deadlock: which threads are waiting, and for what.
#include <algorithm>
#include <tuple>

#include <fmt/core.h>

#include "interp/machine/machine.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::interp {
namespace {

// The threads of one block that wait at the same step for the same object.
struct Waiters {
  Site first;
  Wait wait;
  std::size_t count = 0;
};

std::vector<Waiters> list_waiters(const Cluster& cluster) {
  using Key = std::tuple<std::uint32_t, std::uint32_t, std::uint32_t>;
  std::map<Key, Waiters> groups;
  for (const Block& block : cluster.blocks) {
    for (const Warp& warp : block.warps) {
      for_each_lane(warp.waiting, [&](unsigned lane) {
        const Site site = warp.site_at(warp.next_step[lane], lane_bit(lane));
        const Wait wait = warp.waits[lane];
        const Key key = {site.block, site.step, wait.object};
        ++groups.try_emplace(key, Waiters{site, wait}).first->second.count;
      });
    }
  }
  std::vector<Waiters> list;
  list.reserve(groups.size());
  for (const auto& [key, waiters] : groups) {
    list.push_back(waiters);
  }
  return list;
}

std::string describe_phase(const Mbarrier& barrier) {
  const std::string bytes =
      barrier.bytes == 0
          ? "has no bytes outstanding"
          : fmt::format("received {} bytes where expect_tx announced {}",
                        barrier.announced_bytes - barrier.bytes, barrier.announced_bytes);
  if (barrier.pending == 0) {
    return fmt::format("phase {0} has all its arrivals ({1} of {1}), but {2}", barrier.phase,
                       barrier.expected, bytes);
  }
  return fmt::format("phase {} is still missing {} (of {}), and {}", barrier.phase,
                     count_of(barrier.pending, "arrival"), barrier.expected, bytes);
}

std::string describe_mbarrier(const Cluster& cluster, std::uint32_t address) {
  const std::string name = mbarrier_in_words(cluster.program, address);
  const auto found = cluster.mbarriers.find(address);
  if (found == cluster.mbarriers.end()) {
    return name + ", which has been invalidated";
  }
  return name + ", whose " + describe_phase(found->second);
}

std::string describe_peer(const Cluster& cluster, const Waiters& waiters, std::string_view opcode) {
  const std::uint32_t peer = waiters.first.block ^ 1U;
  return fmt::format("block {} of the cluster, its peer, to run {} too{}", peer, opcode,
                     cluster.blocks[peer].living_warps == 0 ? ", but that block has exited" : "");
}

std::string describe_wait(const Cluster& cluster, const Waiters& waiters) {
  const std::uint32_t object = waiters.wait.object;
  const Block& block = cluster.blocks[waiters.first.block];
  switch (waiters.wait.on) {
    case Wait::On::mbarrier:
      return describe_mbarrier(cluster, object);
    case Wait::On::block_barrier:
      if (cluster.program.runs_waves()) {
        return fmt::format("the barrier, which {} of {} waves have reached",
                           block.barriers[0].arrived / warp_size, block.living_warps);
      }
      return fmt::format("barrier {}, which {} of {} threads have reached", object,
                         block.barriers.at(object).arrived,
                         block.awaited_at(block.barriers.at(object)));
    case Wait::On::cluster_barrier:
      return "the cluster barrier";
    case Wait::On::warpgroup:
      return "the other warps of its warpgroup to start the same wgmma";
    case Wait::On::registers:
      return fmt::format("other warps to give up enough registers for it to have {}", object);
    case Wait::On::tensor_memory:
      return fmt::format("{} free columns of tensor memory", object);
    case Wait::On::peer_to_allocate:
      return describe_peer(cluster, waiters, "tcgen05.alloc");
    case Wait::On::peer_to_free:
      return describe_peer(cluster, waiters, "tcgen05.dealloc");
    default:
      return fmt::format("the other lanes in the mask {:#010x}", object);
  }
}

// Ranks a wait by how likely it is to be the cause. A wait for registers or tensor memory ranks
// highest, then an mbarrier with a wrong byte count, any other mbarrier, a block barrier, the wait
// of a warp or a pair, and the cluster barrier.
int suspicion(const Cluster& cluster, const Waiters& waiters) {
  if (waiters.wait.on == Wait::On::registers || waiters.wait.on == Wait::On::tensor_memory ||
      waiters.wait.on == Wait::On::peer_to_allocate) {
    return 5;
  }
  if (waiters.wait.on == Wait::On::mbarrier) {
    const auto found = cluster.mbarriers.find(waiters.wait.object);
    return found != cluster.mbarriers.end() && found->second.bytes != 0 ? 4 : 3;
  }
  if (waiters.wait.on == Wait::On::cluster_barrier) {
    return 0;
  }
  return waiters.wait.on == Wait::On::block_barrier ? 2 : 1;
}

std::string cure_at_mbarrier(const Cluster& cluster, const Waiters& waiters) {
  if (suspicion(cluster, waiters) == 4) {
    return "make expect_tx equal to the bytes of the copies that signal this mbarrier";
  }
  const auto found = cluster.mbarriers.find(waiters.wait.object);
  const auto& seen = cluster.blocks[waiters.first.block].warps[waiters.first.warp].phases_seen;
  const auto last = seen.find(waiters.wait.object);
  if (found != cluster.mbarriers.end() &&
      found->second.phase == (last == seen.end() ? 0 : last->second) + 1) {
    const std::uint64_t missed = found->second.phase - 1;
    return fmt::format(
        "wait for parity {}: phase {} has completed, but this warp asks for parity {}", missed % 2,
        missed, (missed + 1) % 2);
  }
  return "make the mbarrier's count equal to the number of arrivals in each phase, and check the "
         "parity of the wait";
}

std::string cure_for(const Cluster& cluster, const Waiters& waiters) {
  switch (waiters.wait.on) {
    case Wait::On::mbarrier:
      return cure_at_mbarrier(cluster, waiters);
    case Wait::On::block_barrier:
      return cluster.program.runs_waves()
                 ? "make sure that every wave of the workgroup reaches s_barrier, on every path"
                 : "make the barrier's count equal to the number of threads that reach it, on "
                   "every path";
    case Wait::On::cluster_barrier:
      return "make sure that every thread of the cluster arrives at the barrier, on every path";
    case Wait::On::registers:
      return "make the counts of setmaxnreg, summed over all warps, at most the registers that the "
             "block starts with";
    case Wait::On::tensor_memory:
      return "allocate at most 512 columns at a time, or free an earlier allocation first";
    case Wait::On::peer_to_allocate:
    case Wait::On::peer_to_free:
      return "run the instruction in one warp of each block of the pair, on the same side of any "
             "barrier that they share";
    default:
      return "make sure that every lane in the mask, or every warp of the warpgroup, executes the "
             "instruction, on every path";
  }
}

std::vector<Waiters> by_suspicion(const Cluster& cluster) {
  std::vector<Waiters> groups = list_waiters(cluster);
  std::ranges::stable_sort(groups, std::greater<>(),
                           [&](const Waiters& waiters) { return suspicion(cluster, waiters); });
  return groups;
}

}  // namespace

std::vector<std::string> waiters_in_words(const Cluster& cluster) {
  const std::vector<Waiters> groups = by_suspicion(cluster);
  const FindingLog& log = cluster.grid.findings;
  constexpr std::size_t most_notes = 12;
  std::vector<std::string> notes;
  for (const Waiters& waiters : std::span(groups).first(std::min(groups.size(), most_notes))) {
    notes.push_back(fmt::format(
        "{}{} at {} for {}", log.thread_in_words(whereabouts(cluster, waiters.first)),
        waiters.count == 1 ? " waits" : fmt::format(" and {} more wait", waiters.count - 1),
        log.line_in_words(waiters.first.point()), describe_wait(cluster, waiters)));
  }
  if (groups.size() > most_notes) {
    notes.push_back(fmt::format("and {} more like these", groups.size() - most_notes));
  }
  return notes;
}

void report_deadlock(const Cluster& cluster) {
  const Waiters culprit = by_suspicion(cluster).at(0);
  stop(cluster, culprit.first,
       {FindingKind::deadlock,
        "no thread can make progress: this waits for " + describe_wait(cluster, culprit),
        cure_for(cluster, culprit), waiters_in_words(cluster)});
}

}  // namespace warpsmith::interp
