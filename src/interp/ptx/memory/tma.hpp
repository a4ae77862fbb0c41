// What the Tensor Memory Accelerator does with a copy.
//
// A copy moves its data when it is issued. Any access that could observe the difference is
// reported.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "interp/memory/atomic_operation.hpp"
#include "interp/ptx/state.hpp"

namespace warpsmith::interp {

/// A box of a tensor, or else `bytes` contiguous bytes at `address`.
struct Extent {
  std::optional<TensorMapSpec> map = {};
  std::array<std::int64_t, TensorMapSpec::max_rank> corner = {};
  Space space = Space::global;
  std::uint64_t address = 0;
  std::uint32_t bytes = 0;
  Epoch map_read = {};
};

/// Where a copy's data is in shared memory. The address includes the block's rank.
struct SharedSide {
  std::uint32_t address;
  const SharedName* array;
};

/// A tensor map's bytes on this device. All zeros is a map with no field set.
struct EncodedMap {
  static constexpr std::uint64_t valid = 0x5753'544D'4150'0001;

  std::uint64_t signature = 0;
  /// Never read. In a GPU's map, this word has a bit that programs clear.
  std::uint64_t flags = 0;
  TensorMapSpec spec;
};
static_assert(sizeof(EncodedMap) <= sizeof(TensorMap));

/// Reads the tensor map at a generic address, and checks it against the instruction's coordinates.
Extent locate_box(Cluster& cluster, Site site, std::uint64_t map_address,
                  std::span<const std::int64_t> corner, bool is_store);

using Reduction = std::optional<AtomicOperation>;

/// The mbarrier's address must include the block's rank.
void start_bulk_load(Cluster& cluster, Site site, const Extent& from, SharedSide to,
                     std::uint32_t mbarrier, const Reduction& reduction);
void start_bulk_store(Cluster& cluster, Site site, SharedSide from, const Extent& to,
                      const Reduction& reduction);

/// Returns the epoch of a new asynchronous operation, after checking the mbarrier that it signals.
Epoch start_signalled(Cluster& cluster, Site site, std::uint32_t mbarrier);

/// Stores or reduces the bytes that `access.incoming` points to.
void deliver(Cluster& cluster, Access access, const Reduction& reduction);

}  // namespace warpsmith::interp
