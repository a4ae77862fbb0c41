#include "interp/machine/warp.hpp"

#include <algorithm>

namespace warpsmith::interp {

void AsyncGroups::commit(std::uint32_t last_started) {
  constexpr std::size_t most_kept = 1024;  // Far more than hardware lets stay pending.
  if (ends_.size() == 2 * most_kept) {
    ends_.erase(ends_.begin(), ends_.begin() + most_kept);
  }
  ends_.push_back(last_started);
}

std::uint32_t AsyncGroups::done_with(std::uint64_t left) const {
  return left < ends_.size() ? ends_[ends_.size() - 1 - left] : 0;
}

LaneMask Warp::lanes_where(Predicate predicate) {
  const Row& values = row(predicate.slot);
  LaneMask lanes = 0;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    lanes |= static_cast<LaneMask>(values[lane] & 1U) << lane;
  }
  return predicate.is_negated ? ~lanes : lanes;
}

LaneMask Warp::waiting_on(Wait::On on) const {
  return lanes_with(waiting, [&](unsigned lane) { return waits[lane].on == on; });
}

LaneMask Warp::waiting_on(Wait wait) const {
  return lanes_with(waiting, [&](unsigned lane) {
    return waits[lane].on == wait.on && waits[lane].object == wait.object;
  });
}

Stack& Warp::stack(unsigned lane) {
  stacks.resize(std::max<std::size_t>({stacks.size(), warp_size, lane + 1}));
  return stacks[lane];
}

}  // namespace warpsmith::interp
