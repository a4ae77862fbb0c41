// The rules of each kind of barrier, apart from the instructions that drive them.
#pragma once

#include "interp/machine/machine.hpp"

namespace warpsmith::interp {

inline constexpr std::int64_t max_mbarrier_count = (1 << 20) - 1;

struct BarrierArrival {
  std::uint32_t barrier;
  std::uint32_t threads;  ///< 0 for all of the block.
  bool waits;
  LaneMask in_favour = 0;  ///< For `bar.red`.
};

/// The whole warp arrives.
void arrive_at_block_barrier(Execution& execution, BarrierArrival arrival);

/// A relaxed arrival orders the lives of blocks, and what a fence has covered, but no other data.
void arrive_at_cluster_barrier(Execution& execution, bool is_relaxed);
void wait_at_cluster_barrier(Execution& execution);

/// Ends the running lanes. No barrier waits for a thread that has exited.
void exit_lanes(Execution& execution);

// mbarrier.cpp

/// An access to an mbarrier's eight bytes.
Access mbarrier_access(Site site, Space space, std::uint64_t address, bool may_be_remote);

void init_mbarrier(Cluster& cluster, Access access, std::int64_t count);
/// Checks that a thread may use the mbarrier, and gives its address in its full form.
std::uint32_t use_mbarrier(Cluster& cluster, Access access);
Mbarrier& mbarrier_at(Cluster& cluster, Site site, std::uint32_t address);

/// One step of an mbarrier. Bytes that have landed are negative.
struct MbarrierUpdate {
  std::int64_t arrivals = 0;
  std::int64_t bytes = 0;
  Clock released = {};
};

void update_mbarrier(Cluster& cluster, Site site, std::uint32_t address,
                     const MbarrierUpdate& update);

void signal_later(Cluster& cluster, Site site, std::uint32_t mbarrier, MbarrierUpdate update);

}  // namespace warpsmith::interp
