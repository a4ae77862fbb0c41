#include "interp/findings.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include <fmt/core.h>

#include "support/text.hpp"
#include "warpsmith/ptx/views.hpp"

namespace warpsmith::interp {
namespace {

// "kernels/gemm.cpp:42", from the `.loc` in force and its `.file`.
std::string source_of(const Program& program, std::uint32_t step) {
  const std::vector<ptx::Node> mark =
      ptx::items(program.module->node(program.steps[step].source_mark));
  if (mark.size() < 3) {
    return "";
  }
  for (const ptx::Node statement : program.module->root().children()) {
    const ptx::Node name = statement.first();
    const std::string_view quoted = statement.child(ptx::Kind::string).text();
    if (name.text() == ".file" && name.next().text() == mark[1].text() && !quoted.empty()) {
      return fmt::format("{}:{}", quoted.substr(1, quoted.size() - 2), mark[2].text());
    }
  }
  return "";
}

Diagnostic at_step(const Program& program, std::uint32_t step, std::string kind,
                   std::string message) {
  const ptx::Node node = program.module->node(program.steps[step].node);
  Diagnostic diagnostic = node.diagnose(std::move(kind), std::move(message));
  if (const std::string source = source_of(program, step); !source.empty()) {
    diagnostic.notes.push_back("written at " + source);
  }
  return diagnostic;
}

std::string thread_of(const Cluster& cluster, Site site) {
  const std::uint32_t thread = site.warp * warp_size + std::countr_zero(site.lanes);
  return fmt::format("thread {} of block {}",
                     to_string(unflatten(thread, cluster.launch.config.block)),
                     to_string(cluster.place(site.block, thread).block()));
}

// The threads of one block that wait at one step for one thing.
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
        const Site site = {warp.next_step[lane], warp.block, warp.index, lane_bit(lane)};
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

std::string describe_mbarrier(const Cluster& cluster, std::uint32_t address) {
  const std::string name =
      fmt::format("the mbarrier at shared offset {}", shared_address(0, address) - shared_base);
  const auto found = cluster.mbarriers.find(address);
  if (found == cluster.mbarriers.end()) {
    return name + ", which has been invalidated";
  }
  const Mbarrier& barrier = found->second;
  return fmt::format("{}, whose phase {} lacks {} of {} and {} bytes", name, barrier.phase,
                     barrier.pending, count_of(barrier.expected, "arrival"), barrier.bytes);
}

std::string describe_wait(const Cluster& cluster, const Waiters& waiters) {
  const std::uint32_t object = waiters.wait.object;
  const Block& block = cluster.blocks[waiters.first.block];
  switch (waiters.wait.on) {
    case Wait::On::mbarrier:
      return describe_mbarrier(cluster, object);
    case Wait::On::block_barrier:
      return fmt::format("barrier {}, which {} of {} threads have reached", object,
                         block.barriers.at(object).arrived,
                         block.awaited_at(block.barriers.at(object)));
    case Wait::On::cluster_barrier:
      return "the cluster barrier";
    default:
      return fmt::format("the other lanes in the mask {:#010x}", object);
  }
}

// The likeliest culprit: bytes that never come, or else the narrowest kind of barrier.
int suspicion(const Cluster& cluster, const Waiters& waiters) {
  if (waiters.wait.on == Wait::On::mbarrier) {
    const auto found = cluster.mbarriers.find(waiters.wait.object);
    return found != cluster.mbarriers.end() && found->second.bytes != 0 ? 4 : 3;
  }
  if (waiters.wait.on == Wait::On::cluster_barrier) {
    return 0;
  }
  return waiters.wait.on == Wait::On::block_barrier ? 2 : 1;
}

}  // namespace

void report(const Cluster& cluster, Site site, std::string kind, std::string message) {
  Diagnostic diagnostic = at_step(cluster.program, site.step, std::move(kind), std::move(message));
  diagnostic.notes.push_back("in " + thread_of(cluster, site));
  throw Error(std::move(diagnostic));
}

void report_deadlock(const Cluster& cluster) {
  std::vector<Waiters> groups = list_waiters(cluster);
  std::ranges::stable_sort(groups, std::greater<>(),
                           [&](const Waiters& waiters) { return suspicion(cluster, waiters); });
  Diagnostic diagnostic =
      at_step(cluster.program, groups.front().first.step, "deadlock",
              "no thread can go on: this waits for " + describe_wait(cluster, groups.front()));
  constexpr std::size_t most_notes = 12;
  for (const Waiters& waiters : std::span(groups).first(std::min(groups.size(), most_notes))) {
    const std::string source = source_of(cluster.program, waiters.first.step);
    diagnostic.notes.push_back(fmt::format(
        "{}{} at line {}{} for {}", thread_of(cluster, waiters.first),
        waiters.count == 1 ? " waits" : fmt::format(" and {} more wait", waiters.count - 1),
        at_step(cluster.program, waiters.first.step, "", "").line,
        source.empty() ? "" : " (" + source + ")", describe_wait(cluster, waiters)));
  }
  if (groups.size() > most_notes) {
    diagnostic.notes.push_back(fmt::format("and {} more like these", groups.size() - most_notes));
  }
  throw Error(std::move(diagnostic));
}

std::string spelling_of(const Cluster& cluster, std::uint32_t step) {
  const Program& program = cluster.program;
  return ptx::InstructionView(program.module->node(program.steps[step].node)).spelling();
}

}  // namespace warpsmith::interp
