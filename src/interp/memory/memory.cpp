// Resolves addresses, checks bounds and alignment, and then calls the race checks.
#include <algorithm>
#include <cstring>
#include <span>

#include <fmt/core.h>

#include "interp/memory/flaws.hpp"
#include "interp/races/race_check.hpp"

namespace warpsmith::interp {
namespace {

std::byte* within(std::span<std::byte> memory, std::uint64_t offset, std::uint64_t size) {
  return offset <= memory.size() && size <= memory.size() - offset ? memory.data() + offset
                                                                   : nullptr;
}

bool changes_memory(const Access& access, const std::byte* bytes) {
  return access.incoming == nullptr || std::memcmp(access.incoming, bytes, access.size) != 0;
}

}  // namespace

void Cluster::resolve(Access& access) {
  if (access.space == Space::generic) {
    access.space = Space::global;
    for (const Space space : {Space::shared, Space::local, Space::constant, Space::param}) {
      access.space = access.address - window_of(space) < window_size ? space : access.space;
    }
    access.may_be_remote = true;
  }
  if (access.space != Space::global) {
    access.address %= window_size;
  }
  const bool has_no_rank = access.address >> 24U == 0;
  if (access.space == Space::shared && !access.may_be_remote && has_no_rank) {
    access.address = shared_address(access.site.block, access.address);
  }
}

std::byte* Cluster::find_global(const Access& access) {
  const auto holds = [&](const GlobalMemory::Region& region) {
    return region.holds(access.address, access.size);
  };
  GlobalMemory::Region& region = recent_regions_[0];
  if (!holds(region)) {
    auto* known = std::find_if(recent_regions_.begin() + 1, recent_regions_.end() - 1, holds);
    std::rotate(recent_regions_.begin(), known, known + 1);
    region = holds(region) ? region : program.memory->region_at(access.address);
  }
  const bool is_refused =
      access.use != Use::read &&
      (region.is_read_only ||
       (region.has_gaps && !program.memory->is_in_tensor(access.address, access.size, true)));
  return holds(region) && !is_refused ? region.bytes + (access.address - region.start) : nullptr;
}

std::byte* Cluster::find(const Access& access) {
  switch (access.space) {
    case Space::shared: {
      const std::uint64_t rank = access.address >> 24U;
      const std::uint32_t offset = shared_address(0, access.address);
      const bool is_reachable = rank < blocks.size() &&
                                (rank == access.site.block || access.may_be_remote) &&
                                (offset >= shared_base || program.uses_reserved_shared);
      return is_reachable ? within(blocks[rank].shared, offset, access.size) : nullptr;
    }
    case Space::local:
      return within(warp_at(access.site).stack(access.site.first_thread()).bytes, access.address,
                    access.size);
    case Space::param:
      return access.use == Use::read ? within(grid.parameters, access.address, access.size)
                                     : nullptr;
    case Space::constant:
      return access.use == Use::read && program.constants != nullptr
                 ? program.constants->find(access.address, access.size)
                 : nullptr;
    default:
      return find_global(access);
  }
}

std::byte* Cluster::find_or_stop(const Access& access) {
  std::byte* bytes = find(access);
  if (bytes == nullptr) {
    if (access.size > unit_bytes) {
      for_each_piece(access, [&](const Access& piece) { find_or_stop(piece); });
    }
    stop(*this, access.site, out_of_bounds(*this, access));
  }
  if ((access.address & (access.alignment - 1)) != 0) {
    Access first = access;
    first.size = access.lane_bytes != 0 ? access.lane_bytes : access.size;
    stop(*this, access.site,
         {FindingKind::misaligned,
          fmt::format("{} is not aligned to {} bytes", describe(first), access.alignment),
          "align the buffer and the offset, or use a narrower access"});
  }
  return bytes;
}

void Cluster::check_shared(const Access& access, const std::byte* bytes) {
  Block& owner = blocks[access.address >> 24U];
  if (owner.living_warps == 0) {
    stop(*this, access.site,
         {FindingKind::barrier, describe(access) + ", but that block has exited",
          "end the kernel with a cluster barrier, so that no block exits while another may still "
          "access its shared memory"});
  }
  const Agent agent = agent_of(access.epoch.actor);
  if (&owner != &blocks[access.site.block] || agent == Agent::load || agent == Agent::bulk_read) {
    owner.obligations[{access.epoch.actor, access.epoch.lanes}] = {access.epoch, access.site};
  }
  const bool overruns = overruns_array(access);
  if (overruns || access.use == Use::update) {
    check_values(access);
  }
  RaceCheck check(*this, access, histories, bytes);
  check.visit({&owner.shadow[shared_address(0, access.address) / 4]}, access.address, access.size);
  if (!overruns && access.use == Use::read && (check.met_unwritten() || !spoiled.empty())) {
    check_values(access);
  }
  if (access.use != Use::read && !spoiled.empty()) {
    spoiled.remove(access.address, access.size);
  }
}

std::byte* Cluster::note_global(const Access& access, std::byte* bytes) const {
  if (access.strength != Strength::weak || access.use == Use::update) {
    require_turn();
  }
  // The cluster's own write has not reached memory. A checked launch sees that in the shadow.
  if (runs_ahead && !is_checked && global->touched.has_written_any(access.address, access.size)) {
    require_turn();
  }
  global->touched.add(access.address, access.size, access.use, access.strength);
  if (grid.launch.notes_reaches) {
    global->reaches.add(
        {access.site.point(), access.use, access.address, access.address + access.size});
  }
  return runs_ahead && access.use == Use::write ? global->defer_write(bytes, access.size) : bytes;
}

void Cluster::check_global(const Access& access, const std::byte* bytes) {
  const GlobalMemory::Region& region = recent_regions_[0];
  if (access.use != Use::write &&
      (may_be_unwritten(access) ||
       (region.has_gaps && !program.memory->is_in_tensor(access.address, access.size, false)))) {
    check_values(access);
  }
  check_against_earlier_work(*this, access);
  if (region.is_read_only) {
    return;
  }
  constexpr std::uint64_t page_bytes = GlobalShadow::page_bytes;
  RaceCheck check(*this, access, global->histories, bytes);
  for_each_page(access.address, access.size, page_bytes, [&](std::uint64_t at, std::uint64_t size) {
    const std::size_t word = at % page_bytes / 4;
    const auto& grids = grid.global.pages;
    const auto known = runs_ahead ? grids.end() : grids.find(at / page_bytes);
    check.visit({&global->pages[at / page_bytes][word],
                 known == grids.end() ? nullptr : &known->second[word]},
                at, size);
  });
  if (check.met_written()) {
    require_turn();  // The cluster's own write has not reached memory.
  }
}

std::byte* Cluster::access(Access& access) {
  resolve(access);
  std::byte* bytes = find_or_stop(access);
  const bool is_private = access.space != Space::shared && access.space != Space::global;
  if (is_private || access.is_unchecked) {
    return bytes;
  }
  if (access.epoch.lanes == 0) {
    access.epoch = warp_at(access.site).clocks.now(access.site.lanes);
  }
  access.keeps_values = access.use == Use::write && !changes_memory(access, bytes);
  if (access.use == Use::write && !access.keeps_values) {
    ++progress;
    ++changes;
  }
  if (is_checked && access.space == Space::shared) {
    check_shared(access, bytes);
  } else if (is_checked) {
    check_global(access, bytes);
  }
  if (access.space == Space::global) {
    bytes = note_global(access, bytes);
  }
  if (grid.options.stats) {
    grid.profile.add_access(access);
  }
  return bytes;
}

const std::byte* Cluster::read_units(Access read, std::uint32_t rank,
                                     std::span<const std::uint32_t> addresses) {
  Block& block = blocks[rank];
  read.may_be_remote = true;
  const auto unit_at = [&](std::uint32_t address) -> const Access& {
    read.address = shared_address(rank, address);
    return read;
  };
  const auto [lowest, highest] = std::ranges::minmax(addresses);
  find_or_stop(unit_at(lowest));
  find_or_stop(unit_at(highest));
  if (!is_checked) {
    return block.shared.data();
  }
  const Access first = unit_at(addresses.front());
  RaceCheck check(*this, first, histories, nullptr);
  check.visit_units(block.shadow.data(), addresses);
  const bool may_have_flaws = check.met_unwritten() || !spoiled.empty();
  for (std::size_t i = 0; may_have_flaws && i < addresses.size(); ++i) {
    check_values(unit_at(addresses[i]));
  }
  return block.shared.data();
}

void Cluster::forget(std::uint64_t address, std::uint64_t size) {
  recent_regions_ = {};
  global->forget(address, size);
  grid.global.forget(address, size);
}

}  // namespace warpsmith::interp
