// The rules of each kind of barrier, apart from the instructions that drive them.
#pragma once

#include "interp/machine.hpp"

namespace warpsmith::interp {

inline constexpr std::int64_t max_mbarrier_count = (1 << 20) - 1;

/// The whole warp arrives. `threads` is 0 for all of the block.
void arrive_at_block_barrier(Execution& execution, std::uint64_t barrier, std::uint64_t threads,
                             bool waits);

void arrive_at_cluster_barrier(Execution& execution);
void wait_at_cluster_barrier(Execution& execution);

/// Checks the address of an mbarrier as an 8-byte shared access, and gives it in its full form.
std::uint32_t locate_mbarrier(Cluster& cluster, Site site, Space space, std::uint64_t address,
                              bool may_be_remote);
Mbarrier& mbarrier_at(Cluster& cluster, Site site, std::uint32_t address);

/// Counts arrivals and expected bytes as one step. Bytes that have landed are negative.
void update_mbarrier(Cluster& cluster, Site site, std::uint32_t address, std::int64_t arrivals,
                     std::int64_t bytes);

/// Ends the running lanes. No barrier waits for a thread that has exited.
void exit_lanes(Execution& execution);

}  // namespace warpsmith::interp
