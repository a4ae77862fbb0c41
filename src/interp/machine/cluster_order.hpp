// The order in which a launch's clusters start, and which of them a kernel has cancelled.
#pragma once

#include <cstdint>
#include <optional>
#include <set>

namespace warpsmith::interp {

/// A cluster is named by its flat index in the grid.
class ClusterOrder {
 public:
  ClusterOrder(std::uint64_t count, std::uint64_t seed) : count_(count), seed_(seed) {}

  /// The cluster whose turn is the `n`th.
  std::uint64_t at_turn(std::uint64_t n) const;

  /// Call this for each turn in order. Returns false if its cluster was cancelled.
  bool start(std::uint64_t n);

  /// Cancels the cluster after the last one that has started or was cancelled, if there is one. A
  /// GPU starts clusters in order, so a kernel may count on the earlier ones to run.
  std::optional<std::uint64_t> cancel();

 private:
  std::uint64_t count_;
  std::uint64_t seed_;
  std::uint64_t first_unclaimed_ = 0;
  std::set<std::uint64_t> cancelled_;  // Only those whose turn is still to come.
};

}  // namespace warpsmith::interp
