#include "interp/races/clock.hpp"

#include <algorithm>

namespace warpsmith::interp {
namespace {

// The mark is in the top bits of the actor, so epochs with the same mark are contiguous.
constexpr unsigned mark_shift = 60;

Actor with_mark(Actor who, Mark mark) {
  const std::uint64_t plain =
      static_cast<std::uint64_t>(who) & ((std::uint64_t{1} << mark_shift) - 1);
  return Actor{plain | static_cast<std::uint64_t>(mark) << mark_shift};
}

Mark mark_of(const Epoch& epoch) {
  return static_cast<Mark>(static_cast<std::uint64_t>(epoch.actor) >> mark_shift);
}

bool comes_first(const Epoch& a, const Epoch& b) {
  return a.actor != b.actor ? a.actor < b.actor : a.time > b.time;
}

}  // namespace

bool Clock::has_marks() const {
  return !epochs_.empty() && mark_of(epochs_.back()) != Mark::none;
}

LaneMask Clock::unseen(Epoch epoch, Mark mark) const {
  const Actor wanted = with_mark(epoch.actor, mark);
  auto known = std::ranges::lower_bound(epochs_, wanted, {}, &Epoch::actor);
  for (; known != epochs_.end() && known->actor == wanted && known->time >= epoch.time; ++known) {
    epoch.lanes &= ~known->lanes;
  }
  return epoch.lanes;
}

void Clock::join(const Clock& other) {
  std::vector<Epoch> merged(epochs_.size() + other.epochs_.size());
  std::ranges::merge(epochs_, other.epochs_, merged.begin(), comes_first);
  epochs_.clear();
  LaneMask covered = 0;
  for (Epoch epoch : merged) {
    const bool is_same_actor = !epochs_.empty() && epochs_.back().actor == epoch.actor;
    covered = is_same_actor ? covered : 0;
    epoch.lanes &= ~covered;
    covered |= epoch.lanes;
    if (is_same_actor && epochs_.back().time == epoch.time) {
      epochs_.back().lanes |= epoch.lanes;
    } else if (epoch.lanes != 0) {
      epochs_.push_back(epoch);
    }
  }
}

Clock Clock::marked(Mark mark) const {
  Clock result;
  for (const Epoch& epoch : std::ranges::equal_range(epochs_, Mark::none, {}, mark_of)) {
    result.epochs_.push_back({with_mark(epoch.actor, mark), epoch.time, epoch.lanes});
  }
  return result;
}

Clock Clock::marked(Mark mark, Agent only) const {
  Clock result = marked(mark);
  std::erase_if(result.epochs_, [&](const Epoch& epoch) { return agent_of(epoch.actor) != only; });
  return result;
}

Clock Clock::published(Mark mark) const {
  const auto run = std::ranges::equal_range(epochs_, mark, {}, mark_of);
  Clock result;
  for (const Epoch& epoch : run) {
    result.epochs_.push_back({with_mark(epoch.actor, Mark::none), epoch.time, epoch.lanes});
  }
  result.epochs_.insert(result.epochs_.end(), run.begin(), run.end());
  return result;
}

template <class F>
void WarpClocks::for_each_group(LaneMask lanes, const F& act) const {
  if (is_uniform_) {
    act(lanes, known_[0].get());
    return;
  }
  for_each_alike(
      lanes, [&](unsigned lane) { return known_[lane].get(); },
      [&](LaneMask group) { act(group, known_[first_lane(group)].get()); });
}

bool WarpClocks::have_seen(LaneMask lanes, Epoch epoch, Mark mark) const {
  const bool is_own = epoch.actor == self_ && mark == Mark::none;
  if (is_own &&
      (epoch.time <= synchronized_ || (epoch.lanes == lanes && std::has_single_bit(lanes)))) {
    return true;
  }
  bool have_all = true;
  for_each_group(lanes, [&](LaneMask group, const Clock* clock) {
    const LaneMask unseen = clock == nullptr ? epoch.lanes : clock->unseen(epoch, mark);
    have_all &= unseen == 0 || (is_own && unseen == group && std::has_single_bit(group));
  });
  return have_all;
}

bool WarpClocks::have_marks(LaneMask lanes) const {
  bool found = false;
  for_each_group(lanes, [&](LaneMask /*group*/, const Clock* clock) {
    found |= clock != nullptr && clock->has_marks();
  });
  return found;
}

Clock WarpClocks::release(LaneMask lanes) {
  Clock result(now(lanes));
  if (synchronized_ != 0 && lanes != all_lanes) {
    result.join(Clock({self_, synchronized_, all_lanes}));
  }
  for_each_group(lanes, [&](LaneMask /*group*/, const Clock* clock) {
    if (clock != nullptr) {
      result.join(*clock);
    }
  });
  ++time_;
  return result;
}

void WarpClocks::adopt(LaneMask lanes, const SharedClock& clock) {
  if (lanes == all_lanes) {
    known_[0] = clock;
  } else {
    if (is_uniform_) {
      known_.fill(SharedClock(known_[0]));
    }
    for_each_lane(lanes, [&](unsigned lane) { known_[lane] = clock; });
  }
  is_uniform_ = lanes == all_lanes;
}

void WarpClocks::acquire(LaneMask lanes, const SharedClock& clock) {
  last_acquirers_ = clock == last_acquired_ ? last_acquirers_ : 0;
  lanes &= ~last_acquirers_;
  if (clock == nullptr || lanes == 0) {
    return;
  }
  last_acquired_ = clock;
  last_acquirers_ |= lanes;
  for_each_group(lanes, [&](LaneMask group, const Clock* before) {
    if (before == nullptr) {
      adopt(group, clock);
      return;
    }
    Clock after = *before;
    after.join(*clock);
    adopt(group, std::make_shared<const Clock>(std::move(after)));
  });
}

void WarpClocks::acquire(LaneMask lanes, Clock clock) {
  acquire(lanes, std::make_shared<const Clock>(std::move(clock)));
}

void WarpClocks::mark_each(LaneMask lanes, Mark mark) {
  for_each_lane(
      lanes, [&](unsigned lane) { acquire(lane_bit(lane), release(lane_bit(lane)).marked(mark)); });
}

void WarpClocks::synchronize(LaneMask lanes, LaneMask alive) {
  const bool is_whole = lanes == alive;
  if (!is_whole || !is_uniform_) {
    adopt(is_whole ? all_lanes : lanes, std::make_shared<const Clock>(release(lanes)));
  }
  if (is_whole) {
    synchronized_ = time_++;
  }
}

}  // namespace warpsmith::interp
