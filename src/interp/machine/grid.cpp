// Runs a launch's clusters one after another. When a cluster waits for global memory to change, the
// next one starts alongside it, up to the number that the target can hold at once.
#include <algorithm>
#include <deque>
#include <memory>

#include <fmt/core.h>

#include "interp/machine/run_ahead.hpp"
#include "interp/memory/flaws.hpp"
#include "support/bits.hpp"
#include "support/host/memory_limits.hpp"
#include "warpsmith/support/host_memory.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::interp {
namespace {

std::uint64_t shared_bytes_of(const Program& program, Target target, std::uint64_t dynamic_bytes) {
  return std::max<std::uint64_t>(
      target.limits().reserved_shared_bytes + static_shared_bytes(program) + dynamic_bytes, 1);
}

std::uint64_t most_resident_clusters(const Program& program, const Launch& launch) {
  const LaunchConfig& config = launch.config;
  const TargetLimits& limits = launch.target.limits();
  const std::uint64_t shared_bytes = shared_bytes_of(program, launch.target, config.shared_bytes);
  const std::uint64_t blocks =
      resident_blocks(program, launch.target, config.block.volume(), config.shared_bytes);
  // The GPU's register limit is not applied, but the host's memory is limited.
  constexpr std::uint64_t most_host_bytes = std::uint64_t{4} << 30U;
  const std::uint64_t host_bytes =
      (config.block.volume() / program.warp_threads + 1) * program.warp_bytes + 8 * shared_bytes;
  return std::max<std::uint64_t>(
      std::min(limits.multiprocessors * blocks, most_host_bytes / host_bytes) /
          config.cluster.volume(),
      1);
}

void run_clusters(Grid& grid) {
  const LaunchConfig& config = grid.launch.config;
  const std::uint64_t clusters = clusters_in(config).volume();
  const std::uint64_t most_resident = most_resident_clusters(grid.program, grid.launch);
  RunAhead ahead(grid);
  std::deque<std::unique_ptr<Scheduler>> waiting;
  // After a cluster ends, each waiting one is retried before a new one starts.
  std::size_t turns_owed = 0;
  for (std::uint64_t started = 0; started < clusters || !waiting.empty();) {
    std::unique_ptr<Scheduler> next;
    if (turns_owed == 0 && started < clusters && waiting.size() < most_resident) {
      if (!grid.order.start(started)) {
        ahead.discard();
      } else if (!ahead.commit(started)) {
        next = std::make_unique<Scheduler>(grid, started, false);
      }
      ++started;
    } else {
      next = std::move(waiting.front());
      waiting.pop_front();
      turns_owed -= turns_owed > 0 ? 1 : 0;
    }
    if (next != nullptr && !next->run()) {
      waiting.push_back(std::move(next));
      continue;
    }
    grid.idle_polls = 0;
    grid.progress.finished_blocks += config.cluster.volume();
    turns_owed = turns_owed == 0 ? waiting.size() : turns_owed;
  }
}

void check_launch(const Program& program, const Launch& launch) {
  const LaunchConfig& config = launch.config;
  if (program.steps.size() > std::size_t{1} << step_bits) {
    throw Error(FindingKind::limit,
                fmt::format("'{}' has {} instructions, but the CPU device runs at most {}",
                            program.name, program.steps.size(), std::size_t{1} << step_bits));
  }
  const std::optional<TracedThread>& traced = launch.options->trace;
  if (traced &&
      (traced->block >= config.grid.volume() || traced->thread >= config.block.volume())) {
    throw Error(FindingKind::argument,
                fmt::format("cannot trace thread {} of block {}: this launch has {} of {}",
                            traced->thread, traced->block, count_of(config.grid.volume(), "block"),
                            count_of(config.block.volume(), "thread")));
  }
  const std::uint64_t resident = most_resident_clusters(program, launch) * config.cluster.volume();
  if (config.cooperative && config.grid.volume() > resident) {
    throw Error(FindingKind::launch,
                fmt::format("a cooperative launch of '{}' has {} blocks, but only {} fit on the "
                            "device at once",
                            program.name, config.grid.volume(), resident));
  }
}

void print_statistics(const Grid& grid) {
  if (grid.options.counted) {
    grid.options.counted(grid.profile.total());
  } else {
    grid.print(grid.profile.table(grid.program, grid.global.bytes()));
  }
}

}  // namespace

std::uint64_t resident_blocks(const Program& program, Target target, std::uint64_t threads,
                              std::uint64_t dynamic_shared_bytes) {
  const TargetLimits& limits = target.limits();
  return std::min<std::uint64_t>(
      {limits.resident_blocks, limits.resident_threads / align_up(threads, program.warp_threads),
       limits.shared_bytes / shared_bytes_of(program, target, dynamic_shared_bytes)});
}

Outcome run(const Program& program, const Launch& launch) {
  check_launch(program, launch);
  Grid grid(program, launch);
  try {
    within_memory("run this launch on the CPU device", "", [&] { run_clusters(grid); });
  } catch (const LaunchStopped&) {
    return grid.findings.outcome();
  }
  if (grid.options.stats) {
    print_statistics(grid);
  }
  check_outputs(grid);
  Outcome outcome = grid.findings.outcome();
  outcome.touched = std::move(grid.global.touched);
  outcome.reaches = grid.global.reaches.all();
  for (const Strength strength : {Strength::weak, Strength::device}) {
    outcome.touched.bytes(Use::write, strength)
        .for_each([&](std::uint64_t start, std::uint64_t size) {
          program.memory->note_written(start, size);
        });
  }
  return outcome;
}

}  // namespace warpsmith::interp
