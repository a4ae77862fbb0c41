// Resolves addresses, checks bounds and alignment, and then calls the race checks.
#include <algorithm>
#include <cstring>
#include <optional>
#include <span>

#include <fmt/core.h>

#include "interp/memory/unwritten.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::interp {
namespace {

std::byte* within(std::span<std::byte> memory, std::uint64_t offset, std::uint64_t size) {
  return offset <= memory.size() && size <= memory.size() - offset ? memory.data() + offset
                                                                   : nullptr;
}

std::uint64_t shared_offset(const Access& access) {
  return std::uint64_t{shared_address(0, access.address)} - shared_base;
}

// `size` is that of the shared memory of the block that is addressed.
std::string describe_shared(const SharedNames& names, const Access& access, std::uint64_t size) {
  const std::uint64_t rank = access.address >> 24U;
  const std::string owner =
      rank == access.site.block ? "the block's" : fmt::format("block {}'s", rank);
  const auto offset = static_cast<std::int64_t>(shared_offset(access));
  std::string place = fmt::format("offset {} of {} {} bytes of shared memory", offset, owner, size);
  const std::optional<std::string> name =
      offset < 0 ? std::nullopt : names.describe_overrun(shared_offset(access), size);
  if (!name) {
    return place;
  }
  return shared_offset(access) + access.size <= size
             ? fmt::format("{} in {} shared memory", *name, owner)
             : fmt::format("{}, which is {}", *name, place);
}

bool changes_memory(const Access& access, const std::byte* bytes) {
  return access.use != Use::read &&
         (access.incoming == nullptr || std::memcmp(access.incoming, bytes, access.size) != 0);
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
  auto& recent = grid.recent_regions;
  auto* region = std::ranges::find_if(
      recent, [&](const auto& known) { return known.holds(access.address, access.size); });
  if (region == recent.end()) {
    std::ranges::rotate(recent, recent.end() - 1);
    recent[0] = program.memory->region_at(access.address);
    region = recent.data();
    if (!region->holds(access.address, access.size)) {
      return nullptr;
    }
  }
  if (region->is_read_only && access.use != Use::read) {
    return nullptr;
  }
  if (access.use != Use::write && !access.is_unchecked &&
      GlobalMemory::is_poisoned(*region, access.address)) {
    report_unwritten(*this, access);
  }
  return region->bytes + (access.address - region->start);
}

std::byte* Cluster::find(const Access& access) {
  switch (access.space) {
    case Space::shared: {
      const std::uint64_t rank = access.address >> 24U;
      const bool is_reachable =
          rank < blocks.size() && (rank == access.site.block || access.may_be_remote);
      return is_reachable ? within(blocks[rank].shared, shared_offset(access), access.size)
                          : nullptr;
    }
    case Space::local:
      return within(warp_at(access.site).stack(access.site.first_thread()).bytes, access.address,
                    access.size);
    case Space::param:
    case Space::constant: {
      const std::span<std::byte> memory =
          access.space == Space::param ? std::span(grid.parameters) : program.image->constants;
      return access.use == Use::read ? within(memory, access.address, access.size) : nullptr;
    }
    default:
      return find_global(access);
  }
}

std::string Cluster::describe_address(const Access& access) const {
  switch (access.space) {
    case Space::global:
      return program.memory->describe(access.address);
    case Space::param:
      return fmt::format("offset {} of the kernel's {} read-only bytes of parameters",
                         access.address, grid.parameters.size());
    case Space::constant:
      return fmt::format("offset {} of the module's {} read-only bytes of constants",
                         access.address, program.image->constants.size());
    case Space::local:
      return fmt::format("offset {} of the thread's local memory", access.address);
    default:
      break;
  }
  const std::uint64_t rank = access.address >> 24U;
  if (rank >= blocks.size()) {
    return fmt::format("shared address {:#x}, which is in no block of this cluster",
                       access.address);
  }
  const bool is_unreachable = rank != access.site.block && !access.may_be_remote;
  return describe_shared(program.shared_names, access, blocks[rank].shared.size()) +
         (is_unreachable ? ", which another block cannot access without .shared::cluster" : "");
}

std::string Cluster::describe(const Access& access) const {
  return fmt::format("a {} of {} at {}", access.use == Use::read ? "read" : "write",
                     count_of(access.size, "byte"), describe_address(access));
}

void Cluster::check_shared(Access& access, const std::byte* bytes) {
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
  const bool was_written =
      owner.shadow.check(*this, access, static_cast<std::uint32_t>(shared_offset(access)),
                         changes_memory(access, bytes));
  access.is_unwritten = access.use != Use::write && !was_written;
  if (access.is_unwritten && !access.may_go_unused) {
    report_unwritten(*this, access);
  }
}

std::byte* Cluster::access(Access& access) {
  resolve(access);
  std::byte* bytes = find(access);
  if (bytes == nullptr) {
    const bool is_input = access.space == Space::global &&
                          program.memory->find(access.address, access.size) != nullptr;
    stop(*this, access.site,
         {FindingKind::out_of_bounds, describe(access),
          is_input ? "if the kernel is meant to write this tensor, declare it as an output or inout"
                   : "check the index and its bounds check, the grid size, the size arguments, and "
                     "the amount of memory allocated"});
  }
  if ((access.address & (access.alignment - 1)) != 0) {
    stop(*this, access.site,
         {FindingKind::misaligned,
          fmt::format("{} is not aligned to {} bytes", describe(access), access.alignment),
          "align the buffer and the offset, or use a narrower access"});
  }
  const bool is_private = access.space != Space::shared && access.space != Space::global;
  if (is_private || access.is_unchecked) {
    return bytes;
  }
  if (access.epoch.lanes == 0) {
    access.epoch = warp_at(access.site).clocks.now(access.site.lanes);
  }
  if (access.space == Space::shared) {
    check_shared(access, bytes);
  } else {
    grid.shadow.check(*this, access, changes_memory(access, bytes));
  }
  if (access.use == Use::write && changes_memory(access, bytes)) {
    ++progress;
    ++grid.changes;
  }
  if (grid.options.stats) {
    grid.profile.add_access(access);
  }
  return bytes;
}

}  // namespace warpsmith::interp
