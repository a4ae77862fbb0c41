#include "interp/machine/cluster_order.hpp"

#include <algorithm>

namespace warpsmith::interp {

// With a seed, clusters start out of order, but only within small groups, as on a GPU.
std::uint64_t ClusterOrder::at_turn(std::uint64_t n) const {
  constexpr std::uint64_t neighbours = 8;
  const std::uint64_t first = n / neighbours * neighbours;
  const std::uint64_t size = std::min(neighbours, count_ - first);
  const std::uint64_t rotated = (n - first + seed_ / 2) % size;
  return first + (seed_ % 2 == 0 ? rotated : size - 1 - rotated);
}

bool ClusterOrder::start(std::uint64_t n) {
  const std::uint64_t index = at_turn(n);
  first_unclaimed_ = std::max(first_unclaimed_, index + 1);
  return cancelled_.erase(index) == 0;
}

std::optional<std::uint64_t> ClusterOrder::cancel() {
  if (first_unclaimed_ == count_) {
    return std::nullopt;
  }
  cancelled_.insert(first_unclaimed_);
  return first_unclaimed_++;
}

}  // namespace warpsmith::interp
