#include "interp/races/epoch.hpp"

#include <algorithm>

namespace warpsmith::interp {

Epochs latest_of(std::span<const Epoch> a, std::span<const Epoch> b) {
  Epochs merged(a.size() + b.size());
  std::ranges::merge(a, b, merged.begin(), [](const Epoch& x, const Epoch& y) {
    return x.actor != y.actor ? x.actor < y.actor : x.time > y.time;
  });
  std::size_t kept = 0;
  LaneMask covered = 0;
  for (Epoch epoch : merged) {
    const bool is_same_actor = kept > 0 && merged[kept - 1].actor == epoch.actor;
    covered = is_same_actor ? covered : 0;
    epoch.lanes &= ~covered;
    covered |= epoch.lanes;
    if (is_same_actor && merged[kept - 1].time == epoch.time) {
      merged[kept - 1].lanes |= epoch.lanes;
    } else if (epoch.lanes != 0) {
      merged[kept++] = epoch;
    }
  }
  merged.resize(kept);
  return merged;
}

LaneMask unseen_in(std::span<const Epoch> known, Epoch epoch) {
  auto next = std::ranges::lower_bound(known, epoch.actor, {}, &Epoch::actor);
  for (; next != known.end() && next->actor == epoch.actor && next->time >= epoch.time; ++next) {
    epoch.lanes &= ~next->lanes;
  }
  return epoch.lanes;
}

}  // namespace warpsmith::interp
