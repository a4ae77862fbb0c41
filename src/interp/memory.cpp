// Addresses, bounds and alignment.
#include <fmt/core.h>

#include "interp/findings.hpp"
#include "interp/machine.hpp"

namespace warpsmith::interp {
namespace {

std::byte* within(std::vector<std::byte>& memory, std::uint64_t offset, std::uint64_t size) {
  return offset <= memory.size() && size <= memory.size() - offset ? memory.data() + offset
                                                                   : nullptr;
}

std::uint64_t shared_offset(const Access& access) {
  return std::uint64_t{shared_address(0, access.address)} - shared_base;
}

std::string describe_action(const Access& access) {
  return fmt::format("a {} of {} bytes", access.is_write ? "write" : "read", access.size);
}

}  // namespace

void Cluster::resolve(Access& access) {
  if (access.space == Space::generic) {
    access.space = Space::global;
    if (access.address - shared_window < window_size) {
      access.space = Space::shared;
      access.may_be_remote = true;
    } else if (access.address - param_window < window_size) {
      access.space = Space::param;
    }
  }
  if (access.space != Space::global) {
    access.address %= window_size;
  }
  const bool has_no_rank = access.address >> 24U == 0;
  if (access.space == Space::shared && !access.may_be_remote && has_no_rank) {
    access.address = shared_address(access.site.block, access.address);
  }
}

std::byte* Cluster::find(const Access& access) {
  if (access.space == Space::global) {
    return launch.memory->find(access.address, access.size);
  }
  if (access.space == Space::param) {
    return access.is_write ? nullptr : within(parameters_, access.address, access.size);
  }
  const std::uint64_t rank = access.address >> 24U;
  if (rank >= blocks.size() || (rank != access.site.block && !access.may_be_remote)) {
    return nullptr;
  }
  return within(blocks[rank].shared, shared_offset(access), access.size);
}

std::string Cluster::describe_address(const Access& access) const {
  if (access.space == Space::global) {
    return launch.memory->describe(access.address);
  }
  if (access.space == Space::param) {
    return fmt::format("offset {} of the kernel's {} read-only bytes of parameters", access.address,
                       parameters_.size());
  }
  const std::uint64_t rank = access.address >> 24U;
  if (rank >= blocks.size()) {
    return fmt::format("shared address {:#x}, which is in no block of this cluster",
                       access.address);
  }
  const std::string owner =
      rank == access.site.block
          ? "the block's"
          : fmt::format("{}block {}'s", access.may_be_remote ? "" : "(without .shared::cluster) ",
                        rank);
  return fmt::format("offset {} of {} {} bytes of shared memory",
                     static_cast<std::int64_t>(shared_offset(access)), owner,
                     blocks[rank].shared.size());
}

std::byte* Cluster::access(Access access) {
  resolve(access);
  std::byte* bytes = find(access);
  if (bytes == nullptr) {
    report(*this, access.site, "out-of-bounds",
           fmt::format("{} at {}", describe_action(access), describe_address(access)));
  }
  if (access.address % access.alignment != 0) {
    report(*this, access.site, "misaligned",
           fmt::format("{} at {} is not aligned to {} bytes", describe_action(access),
                       describe_address(access), access.alignment));
  }
  if (launch.observer != nullptr) {
    launch.observer->on_access(access);
  }
  progress += access.is_write ? 1 : 0;
  return bytes;
}

}  // namespace warpsmith::interp
