#include "interp/machine.hpp"

#include <algorithm>
#include <cstdio>
#include <utility>

#include "interp/calls.hpp"

namespace warpsmith::interp {
namespace {

// As any float type this is a NaN, so a read of unwritten shared memory shows in the result.
constexpr std::byte unwritten{0xFF};

void start_warp(Cluster& cluster, Warp& warp) {
  const Program& program = cluster.program;
  warp.clocks = WarpClocks(actor(cluster.blocks[warp.block].index, Agent::thread, warp.index));
  warp.registers.resize(program.slot_count);
  warp.products.registers.resize(program.has_products ? program.slot_count : 0);
  warp.row(Slot::one).fill(1);
  const std::uint32_t first = warp.index * warp_size;
  const std::uint64_t threads = cluster.grid.launch.config.block.volume() - first;
  warp.alive = threads >= warp_size ? all_lanes : lane_bit(static_cast<unsigned>(threads)) - 1;
  for (const Preset& preset : program.presets) {
    Row& row = warp.row(preset.slot);
    row.fill(preset.value(cluster.place(warp.block, first)));
    for (unsigned lane = 1; preset.varies_by_lane && lane < warp_size; ++lane) {
      row[lane] = preset.value(cluster.place(warp.block, first + lane));
    }
  }
  if (!program.kernel.frame_variables.empty()) {
    const Execution start(cluster, warp, 0, warp.alive);
    for_each_lane(warp.alive, [&](unsigned lane) { open_frame(start, lane, program.kernel); });
  }
}

}  // namespace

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

Grid::Grid(const Program& program, const Launch& launch)
    : program(program),
      launch(launch),
      options(*launch.options),
      parameters(launch.parameters.begin(), launch.parameters.end()),
      findings(program, launch.config),
      profile(options.stats ? program.steps.size() : 0) {}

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

Cluster::Cluster(Grid& grid, Dim3 position)
    : grid(grid),
      program(grid.program),
      position(position),
      blocks(grid.launch.config.cluster.volume()) {
  const LaunchConfig& config = grid.launch.config;
  for (std::uint32_t rank = 0; rank < blocks.size(); ++rank) {
    Block& block = blocks[rank];
    block.index = place(rank, 0).flat_block();
    block.shared.resize(static_shared_bytes(program) + config.shared_bytes, unwritten);
    block.shadow = SharedShadow(block.shared.size());
    block.living_warps =
        static_cast<std::uint32_t>((config.block.volume() + warp_size - 1) / warp_size);
    block.warps.resize(block.living_warps);
    for (std::uint32_t index = 0; index < block.living_warps; ++index) {
      block.warps[index].block = rank;
      block.warps[index].index = index;
      start_warp(*this, block.warps[index]);
    }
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
           {"barrier", "this thread is not in the instruction's member mask",
            "name in the mask every lane that runs the instruction"});
    }
    if ((mask & warp.alive & ~present) != 0) {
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
