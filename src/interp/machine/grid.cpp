// Runs a launch's clusters one after another. When a cluster waits for global memory to change, the
// next one starts alongside it, up to the number that the target can hold at once.
#include <algorithm>
#include <deque>
#include <memory>

#include <fmt/core.h>

#include "interp/machine/scheduler.hpp"
#include "support/host/memory_limits.hpp"
#include "warpsmith/support/host_memory.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::interp {
namespace {

std::uint64_t most_resident_clusters(const Program& program, const Launch& launch) {
  const LaunchConfig& config = launch.config;
  const TargetLimits& limits = launch.target.limits();
  const std::uint64_t shared_bytes = std::max<std::uint64_t>(
      limits.reserved_shared_bytes + static_shared_bytes(program) + config.shared_bytes, 1);
  const auto blocks = std::min<std::uint64_t>({limits.resident_blocks,
                                               limits.resident_threads / config.block.volume(),
                                               limits.shared_bytes / shared_bytes});
  // The GPU's register limit is not applied, but the host's memory is limited.
  constexpr std::uint64_t most_host_bytes = std::uint64_t{4} << 30U;
  const std::uint64_t host_bytes =
      (config.block.volume() / warp_size + 1) * program.slot_count * sizeof(Row) +
      32 * shared_bytes;
  return std::max<std::uint64_t>(
      std::min(limits.multiprocessors * blocks, most_host_bytes / host_bytes) /
          config.cluster.volume(),
      1);
}

// With a seed, clusters start out of order, but only within small groups, as on a GPU.
std::uint64_t nth_cluster(std::uint64_t n, std::uint64_t count, std::uint64_t seed) {
  constexpr std::uint64_t neighbours = 8;
  const std::uint64_t first = n / neighbours * neighbours;
  const std::uint64_t size = std::min(neighbours, count - first);
  const std::uint64_t rotated = (n - first + seed / 2) % size;
  return first + (seed % 2 == 0 ? rotated : size - 1 - rotated);
}

void run_clusters(Grid& grid) {
  const LaunchConfig& config = grid.launch.config;
  const Dim3 clusters = {config.grid.x / config.cluster.x, config.grid.y / config.cluster.y,
                         config.grid.z / config.cluster.z};
  const std::uint64_t most_resident = most_resident_clusters(grid.program, grid.launch);
  const std::uint64_t seed = grid.options.seed;
  std::deque<std::unique_ptr<Scheduler>> waiting;
  // After a cluster ends, each waiting one is retried before a new one starts.
  std::size_t turns_owed = 0;
  for (std::uint64_t started = 0; started < clusters.volume() || !waiting.empty();) {
    std::unique_ptr<Scheduler> next;
    const bool is_new =
        turns_owed == 0 && started < clusters.volume() && waiting.size() < most_resident;
    if (is_new) {
      const std::uint64_t index = nth_cluster(started++, clusters.volume(), seed);
      next = std::make_unique<Scheduler>(grid, unflatten(index, clusters), seed * 7919 + index);
    } else {
      next = std::move(waiting.front());
      waiting.pop_front();
      turns_owed -= turns_owed > 0 ? 1 : 0;
    }
    if (!next->run()) {
      waiting.push_back(std::move(next));
    } else if (turns_owed == 0) {
      turns_owed = waiting.size();
    }
  }
}

}  // namespace

void run(const Program& program, const Launch& launch) {
  const std::optional<TracedThread>& traced = launch.options->trace;
  if (traced && (traced->block >= launch.config.grid.volume() ||
                 traced->thread >= launch.config.block.volume())) {
    throw Error(
        FindingKind::argument,
        fmt::format("cannot trace thread {} of block {}: this launch has {} of {}", traced->thread,
                    traced->block, count_of(launch.config.grid.volume(), "block"),
                    count_of(launch.config.block.volume(), "thread")));
  }
  Grid grid(program, launch);
  within_memory("run this launch on the CPU device", "", [&] { run_clusters(grid); });
  if (grid.options.stats && grid.options.counted) {
    grid.options.counted(grid.profile.total());
  } else if (grid.options.stats) {
    grid.print(grid.profile.table(program, grid.shadow.bytes()));
  }
  grid.findings.throw_if_any();
}

}  // namespace warpsmith::interp
