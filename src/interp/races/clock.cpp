#include "interp/races/clock.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace warpsmith::interp {
namespace {

// The mark is in the top bits of the actor, so epochs with the same mark are contiguous.
Actor with_mark(Actor who, Mark mark) {
  const std::uint64_t plain =
      static_cast<std::uint64_t>(who) & ((std::uint64_t{1} << mark_shift) - 1);
  return Actor{plain | static_cast<std::uint64_t>(mark) << mark_shift};
}

Mark mark_of(const Epoch& epoch) {
  return static_cast<Mark>(static_cast<std::uint64_t>(epoch.actor) >> mark_shift);
}

Epochs with_other_mark(const Epochs& epochs, Mark from, Mark to) {
  const auto run = std::ranges::equal_range(epochs, from, {}, mark_of);
  Epochs result(run.begin(), run.end());
  for (Epoch& epoch : result) {
    epoch.actor = with_mark(epoch.actor, to);
  }
  return result;
}

}  // namespace

bool Clock::has_marks() const {
  return (!epochs_.empty() && mark_of(epochs_.back()) != Mark::none) ||
         (distant_ != nullptr && distant_->of(Mark::device_fence) != nullptr);
}

LaneMask Clock::unseen(Epoch epoch, Mark mark) const {
  epoch.lanes = unseen_in(epochs_, {with_mark(epoch.actor, mark), epoch.time, epoch.lanes});
  if (epoch.lanes == 0 || distant_ == nullptr) {
    return epoch.lanes;
  }
  return distant_->trees->unseen(distant_->of(mark), epoch);
}

void Clock::join(const Clock& other) {
  if (!other.epochs_.empty()) {
    epochs_ = latest_of(epochs_, other.epochs_);
  }
  join_distant(other.distant_);
}

void Clock::join_distant(const std::shared_ptr<const Distant>& other) {
  if (other == nullptr || other == distant_) {
    return;
  }
  if (distant_ == nullptr) {
    distant_ = other;
    return;
  }
  Distant joined = *distant_;
  for (std::size_t i = 0; i < joined.by_mark.size(); ++i) {
    joined.by_mark.at(i) = joined.trees->join(joined.by_mark.at(i), other->by_mark.at(i));
  }
  distant_ = std::make_shared<const Distant>(std::move(joined));
}

void Clock::mark_all(Mark mark) {
  join(marked(mark));
  if (distant_ != nullptr && distant_->of(mark) != distant_->of(Mark::none)) {
    Distant all = *distant_;
    all.of(mark) = all.of(Mark::none);
    distant_ = std::make_shared<const Distant>(std::move(all));
  }
}

Clock Clock::marked(Mark mark) const {
  Clock result;
  result.epochs_ = with_other_mark(epochs_, Mark::none, mark);
  return result;
}

Clock Clock::marked(Mark mark, Agent only) const {
  Clock result = marked(mark);
  std::erase_if(result.epochs_, [&](const Epoch& epoch) { return agent_of(epoch.actor) != only; });
  return result;
}

Clock Clock::elapsed() const {
  Clock result;
  result.epochs_ = latest_of(with_other_mark(epochs_, Mark::none, Mark::lifetime),
                             with_other_mark(epochs_, Mark::lifetime, Mark::lifetime));
  for (const Mark mark : {Mark::none, Mark::lifetime}) {
    if (distant_ != nullptr && distant_->of(mark) != nullptr) {
      Distant over = {distant_->trees};
      over.of(Mark::lifetime) = distant_->of(mark);
      result.join_distant(std::make_shared<const Distant>(std::move(over)));
    }
  }
  return result;
}

Clock Clock::published(Mark mark) const {
  Clock result;
  result.epochs_ = with_other_mark(epochs_, mark, Mark::none);
  if (distant_ != nullptr && distant_->of(mark) != nullptr) {
    Distant fenced = *distant_;
    for (const Mark plain : {Mark::none, Mark::block_fence}) {
      fenced.of(plain) = distant_->of(mark);
    }
    result.distant_ = std::make_shared<const Distant>(std::move(fenced));
  }
  if (!result.empty()) {
    std::ranges::copy_if(epochs_, std::back_inserter(result.epochs_), [&](const Epoch& epoch) {
      return mark_of(epoch) == mark || mark_of(epoch) >= Mark::shared_proxy_fence;
    });
  }
  return result;
}

Clock Clock::exported(EpochTrees& trees) const {
  Distant own = {&trees};
  Epochs last;
  for (std::size_t i = 0; i < own.by_mark.size(); ++i) {
    Epochs epochs = with_other_mark(epochs_, static_cast<Mark>(i), Mark::none);
    own.by_mark.at(i) = i > 0 && epochs == last ? own.by_mark.at(i - 1) : trees.tree_of(epochs);
    last = std::move(epochs);
  }
  Clock result;
  result.distant_ = distant_;
  result.join_distant(std::make_shared<const Distant>(std::move(own)));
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

Clock WarpClocks::own_accesses(LaneMask lanes) const {
  Clock result(now(lanes));
  if (synchronized_ != 0 && lanes != all_lanes) {
    result.join(Clock({self_, synchronized_, all_lanes}));
  }
  return result;
}

Clock WarpClocks::release(LaneMask lanes) {
  Clock result = own_accesses(lanes);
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

void WarpClocks::mark(LaneMask lanes, Mark mark) {
  for_each_group(lanes, [&](LaneMask group, const Clock* before) {
    Clock after = own_accesses(group).marked(mark);
    if (before != nullptr) {
      after.join(*before);
    }
    after.mark_all(mark);
    adopt(group, std::make_shared<const Clock>(std::move(after)));
  });
  ++time_;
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
