// Says in words where an access is.
#include <optional>

#include <fmt/core.h>

#include "interp/machine/machine.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::interp {
namespace {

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

std::string describe_constant(const Constants* constants, std::uint64_t offset) {
  if (constants == nullptr || constants->ends.empty()) {
    return fmt::format("offset {} of constant memory, of which the module has none", offset);
  }
  const auto [start, end] = *std::prev(constants->ends.upper_bound(offset));
  return fmt::format("offset {} of a read-only constant of {} bytes", offset - start, end - start);
}

}  // namespace

std::string Cluster::describe_address(const Access& access) const {
  switch (access.space) {
    case Space::global:
      return program.memory->describe(access.address);
    case Space::param:
      return fmt::format("offset {} of the kernel's {} read-only bytes of parameters",
                         access.address, grid.parameters.size());
    case Space::constant:
      return describe_constant(program.constants, access.address);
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
  return describe_shared(program.shared_names, access, blocks[rank].shared.size() - shared_base) +
         (is_unreachable ? ", which another block cannot access without .shared::cluster" : "");
}

std::string Cluster::describe(const Access& access) const {
  constexpr std::array verbs = {"a read", "a write", "an update"};
  return fmt::format("{} of {} at {}", verbs.at(static_cast<std::size_t>(access.use)),
                     count_of(access.size, "byte"), describe_address(access));
}

}  // namespace warpsmith::interp
