#include "interp/machine/machine.hpp"

#include <algorithm>
#include <bit>
#include <cstdio>
#include <utility>

namespace warpsmith::interp {
namespace {

// As any float type this is a NaN, so a read of unwritten shared memory shows in the result.
constexpr std::byte unwritten{0xFF};

}  // namespace

void Refusal::operator()(Execution& execution) const {
  stop(execution.cluster, execution.site(),
       {kind, message,
        kind == FindingKind::unsupported
            ? "run this kernel on a GPU, or make sure that no thread reaches this instruction"
            : "run warpsmith check on the file"});
}

std::span<const std::uint64_t> parameter_offsets(const Program& program) {
  return program.parameter_offsets;
}

std::uint32_t static_shared_bytes(const Program& program) {
  return program.dynamic_shared_start - shared_base;
}

Dim3 clusters_in(const LaunchConfig& config) {
  return {config.grid.x / config.cluster.x, config.grid.y / config.cluster.y,
          config.grid.z / config.cluster.z};
}

Dim3 unflatten(std::uint64_t index, Dim3 size) {
  if (index < size.x) {
    return {static_cast<std::uint32_t>(index), 0, 0};
  }
  return {static_cast<std::uint32_t>(index % size.x),
          static_cast<std::uint32_t>(index / size.x % size.y),
          static_cast<std::uint32_t>(index / size.x / size.y)};
}

Dim3 ThreadPlace::block() const {
  const Dim3 size = config->cluster;
  const Dim3 within = unflatten(rank, size);
  return {cluster.x * size.x + within.x, cluster.y * size.y + within.y,
          cluster.z * size.z + within.z};
}

std::uint64_t ThreadPlace::flat_block() const {
  const Dim3 at = block();
  return (std::uint64_t{at.z} * config->grid.y + at.y) * config->grid.x + at.x;
}

std::uint64_t sibling_block(const LaunchConfig& config, std::uint64_t block, std::uint32_t rank) {
  const Dim3 at = unflatten(block, config.grid);
  const Dim3 cluster = {at.x / config.cluster.x, at.y / config.cluster.y, at.z / config.cluster.z};
  return ThreadPlace{&config, nullptr, cluster, rank, 0}.flat_block();
}

Grid::Grid(const Program& program, const Launch& launch)
    : program(program),
      launch(launch),
      options(*launch.options),
      parameters(launch.parameters.begin(), launch.parameters.end()),
      order(clusters_in(launch.config).volume(), options.seed),
      findings(program, launch),
      trees(launch.config.grid.volume()),
      profile(options.stats ? program.steps.size() : 0),
      progress{.kernel = program.name, .blocks = launch.config.grid.volume()} {
  program.frontend->complete(parameters, launch.config);
  if (launch.config.cooperative) {
    constexpr std::size_t workspace_bytes = 256;
    std::byte* bytes = program.memory->allocate(workspace_bytes);
    if (bytes == nullptr) {
      throw Unavailable("the CPU device has no room for a cooperative launch's workspace");
    }
    std::fill_n(bytes, workspace_bytes, std::byte{0});
    workspace = std::bit_cast<std::uintptr_t>(bytes);
  }
}

Grid::~Grid() {
  program.memory->free(workspace);
}

void Grid::between_rounds() {
  launch.between_rounds();
  if (options.progress) {
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
    if (elapsed.count() >= progress.seconds + options.progress_seconds) {
      progress.seconds = elapsed.count();
      options.progress(progress);
    }
  }
}

void Grid::print(std::string_view text) const {
  if (options.print) {
    options.print(text);
  } else {
    std::fwrite(text.data(), 1, text.size(), stdout);
  }
}

std::uint32_t Block::awaited_at(const BlockBarrier& barrier) const {
  return barrier.expected != 0 ? barrier.expected : living_warps * warp_size;
}

Cluster::Cluster(Grid& grid, Dim3 position, bool runs_ahead)
    : grid(grid),
      program(grid.program),
      position(position),
      runs_ahead(runs_ahead),
      is_checked(grid.launch.is_checked),
      blocks(grid.launch.config.cluster.volume()) {
  const LaunchConfig& config = grid.launch.config;
  for (std::uint32_t rank = 0; rank < blocks.size(); ++rank) {
    Block& block = blocks[rank];
    block.index = place(rank, 0).flat_block();
    // Cooperative groups rely on the reserved part to start as zeros.
    block.shared.resize(shared_base);
    block.shared.resize(program.dynamic_shared_start + config.shared_bytes, unwritten);
    block.shadow.resize((block.shared.size() + 3) / 4);
    block.living_warps =
        static_cast<std::uint32_t>((config.block.volume() - 1) / program.warp_threads + 1);
    block.warps.resize(block.living_warps);
    for (std::uint32_t index = 0; index < block.living_warps; ++index) {
      Warp& warp = block.warps[index];
      warp.block = rank;
      warp.index = index;
      warp.clocks = WarpClocks(actor(block.index, Agent::thread, index));
      program.frontend->start(*this, warp);
    }
  }
}

void Cluster::require_turn() const {
  if (runs_ahead) {
    throw NeedsItsTurn();
  }
}

void Execution::wait(LaneMask which, Wait wait) {
  for_each_lane(which, [&](unsigned lane) { warp.waits[lane] = wait; });
  warp.waiting |= which;
  lanes &= ~which;
}

bool Execution::gather(const Row& members, Meeting meeting) {
  LaneMask present = lanes;
  Row awaited = members;
  for_each_lane(warp.waiting_on(Wait::On::warp), [&](unsigned lane) {
    const std::uint32_t there = warp.next_step[lane];
    const bool is_alike =
        there == step ||
        (meeting == Meeting::at_any_like_it &&
         warp.waits[lane].object == (members[first_lane(lanes)] & all_lanes) &&
         spelling_of(cluster.program, there) == spelling_of(cluster.program, step));
    present |= is_alike ? lane_bit(lane) : 0;
    awaited[lane] = warp.waits[lane].object;
  });
  warp.waiting &= ~present;
  lanes = present;
  const auto mask_of = [&](unsigned lane) {
    return static_cast<LaneMask>(awaited[lane]);
  };
  for_each_alike(present, mask_of, [&](LaneMask group) {
    const LaneMask mask = mask_of(first_lane(group));
    if ((group & ~mask) != 0) {
      stop(cluster, site_of(group & ~mask),
           {FindingKind::barrier, "this thread is not in the instruction's member mask",
            "include in the mask every lane that executes the instruction"});
    }
    // Lanes with another mask, which came through another call, are at a different meeting.
    const Calls calls = site_of(group).calls;
    const LaneMask met_here =
        warp.stacks.empty() ? present : lanes_with(present, [&](unsigned lane) {
          return (group & lane_bit(lane)) != 0 || warp.stacks[lane].calls == calls;
        });
    if ((mask & warp.alive & ~met_here) != 0) {
      wait(group, {Wait::On::warp, mask});
    } else {
      warp.clocks.synchronize(mask & warp.alive, warp.alive);
    }
  });
  return lanes != 0;
}

bool Execution::gather_warp(Meeting meeting) {
  if (lanes == warp.alive) {
    warp.clocks.synchronize(lanes, lanes);
    return true;
  }
  Row everyone;
  everyone.fill(all_lanes);
  return gather(everyone, meeting);
}

}  // namespace warpsmith::interp
