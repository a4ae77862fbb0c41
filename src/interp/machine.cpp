#include "interp/machine.hpp"

#include <algorithm>
#include <utility>

#include "interp/findings.hpp"

namespace warpsmith::interp {
namespace {

// As any float type this is a NaN, so a read of unwritten shared memory shows in the result.
constexpr std::byte unwritten{0xFF};

Warp start_warp(const Cluster& cluster, std::uint32_t rank, std::uint32_t index) {
  Warp warp;
  warp.block = rank;
  warp.index = index;
  warp.registers.resize(cluster.program.slot_count);
  warp.row(Slot::one).fill(1);
  const std::uint64_t threads =
      cluster.launch.config.block.volume() - std::uint64_t{index} * warp_size;
  warp.alive = threads >= warp_size ? all_lanes : lane_bit(static_cast<unsigned>(threads)) - 1;
  for (const Preset& preset : cluster.program.presets) {
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      warp.row(preset.slot)[lane] = preset.value(cluster.place(rank, index * warp_size + lane));
    }
  }
  return warp;
}

}  // namespace

Dim3 unflatten(std::uint64_t index, Dim3 size) {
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

void AsyncGroups::commit() {
  committed_.push_back(std::exchange(open_, {}));
}

void AsyncGroups::complete(std::size_t left) {
  const std::size_t done = committed_.size() - std::min(left, committed_.size());
  for (std::size_t group = 0; group < done; ++group) {
    for (const Work& work : committed_[group]) {
      work();
    }
  }
  committed_.erase(committed_.begin(), committed_.begin() + static_cast<std::ptrdiff_t>(done));
}

LaneMask Warp::lanes_where(Predicate predicate) {
  const Row& values = row(predicate.slot);
  LaneMask lanes = 0;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    lanes |= static_cast<LaneMask>(values[lane] & 1U) << lane;
  }
  return predicate.is_negated ? ~lanes : lanes;
}

LaneMask Warp::waiting_on(Wait::On on) const {
  LaneMask lanes = 0;
  for_each_lane(waiting,
                [&](unsigned lane) { lanes |= waits[lane].on == on ? lane_bit(lane) : 0; });
  return lanes;
}

LaneMask Warp::waiting_on(Wait wait) const {
  LaneMask lanes = 0;
  for_each_lane(waiting_on(wait.on), [&](unsigned lane) {
    lanes |= waits[lane].object == wait.object ? lane_bit(lane) : 0;
  });
  return lanes;
}

std::uint32_t Block::awaited_at(const BlockBarrier& barrier) const {
  if (barrier.expected != 0) {
    return barrier.expected;
  }
  const auto living =
      std::ranges::count_if(warps, [](const Warp& warp) { return warp.alive != 0; });
  return static_cast<std::uint32_t>(living) * warp_size;
}

Cluster::Cluster(const Program& program, const Launch& launch, Dim3 position)
    : program(program),
      launch(launch),
      position(position),
      blocks(launch.config.cluster.volume()),
      parameters_(launch.parameters.begin(), launch.parameters.end()) {
  for (std::uint32_t rank = 0; rank < blocks.size(); ++rank) {
    Block& block = blocks[rank];
    block.shared.resize(static_shared_bytes(program) + launch.config.shared_bytes, unwritten);
    for (std::uint32_t first = 0; first < launch.config.block.volume(); first += warp_size) {
      block.warps.push_back(start_warp(*this, rank, first / warp_size));
    }
  }
}

void Cluster::synchronize(const Synchronization& event) const {
  if (launch.observer != nullptr) {
    launch.observer->on_synchronization(event);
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
        there == step || (warp.waits[lane].object == (members[first_lane()] & all_lanes) &&
                          spelling_of(cluster, there) == spelling_of(cluster, step));
    if (is_alike && there != step && meeting == Meeting::at_this_step) {
      report(cluster, site(), "unsupported",
             "the CPU device cannot run a warp-wide instruction whose lanes meet at different "
             "copies of it");
    }
    present |= is_alike ? lane_bit(lane) : 0;
    awaited[lane] = warp.waits[lane].object;
  });
  warp.waiting &= ~present;
  lanes = present;
  for_each_lane(present, [&](unsigned lane) {
    const auto mask = static_cast<LaneMask>(awaited[lane]);
    if ((mask & lane_bit(lane)) == 0) {
      report(cluster, site(lane), "barrier", "this thread is not in the instruction's member mask");
    }
    if ((mask & warp.alive & ~present) != 0) {
      wait(lane_bit(lane), {Wait::On::warp, mask});
    }
  });
  return lanes != 0;
}

bool Execution::gather_warp(Meeting meeting) {
  if (lanes == warp.alive) {
    return true;
  }
  Row everyone;
  everyone.fill(all_lanes);
  return gather(everyone, meeting);
}

}  // namespace warpsmith::interp
