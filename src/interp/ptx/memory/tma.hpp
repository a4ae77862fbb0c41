// What the Tensor Memory Accelerator does with a copy.
//
// A copy moves its data when it is issued. Any access that could observe the difference is
// reported.
#pragma once

#include <array>
#include <cstddef>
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
  bool has_four_rows = false;  ///< For gather4 and scatter4, `corner` is a column and four rows.
};

/// Where a copy's data is in shared memory. The address includes the block's rank.
struct SharedSide {
  std::uint32_t address;
  const SharedName* array;
};

/// A tensor map's bytes on this device. All zeros is a map with no field set.
struct EncodedMap {
  static constexpr std::uint64_t valid = 0x5753'544D'4150'0001;

  TensorMapSpec spec;
  std::uint64_t signature = 0;
};
static_assert(sizeof(EncodedMap) <= sizeof(TensorMap));
// Programs clear a bit in byte 10 of a GPU's map, so that byte must be padding here.
static_assert(offsetof(TensorMapSpec, dtype) == 8 && offsetof(TensorMapSpec, rank) == 12);

/// What an instruction does with a box.
struct BoxUse {
  bool is_store = false;
  bool is_reduction = false;
  bool has_four_rows = false;
};

/// Reads the tensor map at a generic address, and checks it against the instruction's coordinates.
Extent locate_box(Cluster& cluster, Site site, std::uint64_t map_address,
                  std::span<const std::int64_t> corner, BoxUse use);

using Reduction = std::optional<AtomicOperation>;

/// The mbarrier's address must include its block's rank.
void start_bulk_load(Cluster& cluster, Site site, const Extent& from, SharedSide to,
                     std::uint32_t mbarrier, const Reduction& reduction);
void start_bulk_store(Cluster& cluster, Site site, SharedSide from, const Extent& to,
                      const Reduction& reduction);

/// Returns the epoch of a new asynchronous operation, after checking the mbarrier that it signals.
Epoch start_signalled(Cluster& cluster, Site site, std::uint32_t mbarrier);

/// Describes a read through the async proxy, which may reach any block of the cluster.
Access async_access(Site site, Space space, std::uint64_t address, std::uint32_t size, Epoch epoch);

/// Stores or reduces the bytes that `access.incoming` points to.
void deliver(Cluster& cluster, Access access, const Reduction& reduction);

}  // namespace warpsmith::interp
