// The semantics of each kind of barrier, separate from the instructions that use them.
#pragma once

#include "interp/machine/machine.hpp"

namespace warpsmith::interp {

inline constexpr std::int64_t max_mbarrier_count = (1 << 20) - 1;

struct BarrierArrival {
  std::uint32_t barrier;
  std::uint32_t threads;  ///< 0 means the whole block.
  bool waits;
  bool is_aligned = false;
  LaneMask in_favour = 0;  ///< The lanes whose `bar.red` predicate is true.
};

/// Arrives on behalf of the whole warp.
void arrive_at_block_barrier(Execution& execution, BarrierArrival arrival);

/// A relaxed arrival orders the start and exit of blocks, and accesses that precede a fence. It
/// does not order other data.
void arrive_at_cluster_barrier(Execution& execution, bool is_relaxed);
void wait_at_cluster_barrier(Execution& execution);

/// Ends the running lanes. No barrier waits for a thread that has exited.
void exit_lanes(Execution& execution);

// mbarrier.cpp

/// Describes an access to an mbarrier's eight bytes.
Access mbarrier_access(Site site, Space space, std::uint64_t address, bool may_be_remote);

void init_mbarrier(Cluster& cluster, Access access, std::int64_t count);
/// Checks that a thread may use the mbarrier, and returns its address with the block's rank.
std::uint32_t use_mbarrier(Cluster& cluster, Access access);
Mbarrier& mbarrier_at(Cluster& cluster, Site site, std::uint32_t address);

/// A change to an mbarrier's counts. `bytes` is positive for `expect_tx`, and negative for bytes
/// that have been received.
struct MbarrierUpdate {
  std::int64_t arrivals = 0;
  std::int64_t bytes = 0;
  Clock released = {};
};

void update_mbarrier(Cluster& cluster, Site site, std::uint32_t address,
                     const MbarrierUpdate& update);

/// The actor of the asynchronous writes that signal this mbarrier.
Actor loader_of(const Cluster& cluster, std::uint32_t mbarrier);

/// Notes that a wait has returned, so that a later finding can tell if it was for the wrong phase.
void note_passed_wait(Execution& execution, std::uint32_t address, std::uint64_t phase);
std::string describe_stale_wait(const Cluster& cluster, const StaleWait& wait);
inline constexpr std::string_view stale_wait_cure =
    "wait for the other parity: a consumer starts with 0, and flips it after each phase";

/// See `PendingSignal`.
void signal_later(Cluster& cluster, Site site, std::uint32_t mbarrier, MbarrierUpdate update,
                  std::optional<std::uint32_t> queue = {});

}  // namespace warpsmith::interp
