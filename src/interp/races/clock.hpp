// Vector clocks for the happens-before relation. A clock holds, for each actor, the latest time
// that is ordered before the clock's owner.
#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "interp/races/epoch_trees.hpp"

namespace warpsmith::interp {

class Clock {
 public:
  Clock() = default;
  explicit Clock(Epoch epoch) : epochs_{epoch} {}

  bool empty() const { return epochs_.empty() && distant_ == nullptr; }
  bool has_marks() const;
  /// The lanes of the epoch that this clock does not cover.
  LaneMask unseen(Epoch epoch, Mark mark = Mark::none) const;

  void join(const Clock& other);
  /// Gives every epoch the mark, and also keeps it without the mark.
  void mark_all(Mark mark);

  /// Returns the cluster's own unmarked epochs with `mark` applied. `only` restricts them to one
  /// agent.
  Clock marked(Mark mark) const;
  Clock marked(Mark mark, Agent only) const;
  /// Returns what even a relaxed barrier passes on: that the epochs are over, though their data
  /// may not be visible. They have `Mark::lifetime`.
  Clock elapsed() const;
  /// Returns what a relaxed write releases: the epochs that have the mark of a fence, each both
  /// with the mark and without it, and the marks of proxy fences.
  Clock published(Mark mark) const;
  /// Returns the same clock in the form in which other clusters receive it.
  Clock exported(EpochTrees& trees) const;

 private:
  // The epochs that came through global memory, with a tree for each mark.
  struct Distant {
    EpochTrees::Tree& of(Mark mark) { return by_mark.at(static_cast<std::size_t>(mark)); }
    const EpochTrees::Tree& of(Mark mark) const {
      return by_mark.at(static_cast<std::size_t>(mark));
    }

    EpochTrees* trees;
    std::array<EpochTrees::Tree, static_cast<std::size_t>(Mark::count)> by_mark = {};
  };

  void join_distant(const std::shared_ptr<const Distant>& other);

  Epochs epochs_;
  std::shared_ptr<const Distant> distant_;
};

using SharedClock = std::shared_ptr<const Clock>;

/// The clock of each lane of a warp. Lanes with the same history share one clock.
class WarpClocks {
 public:
  WarpClocks() = default;
  explicit WarpClocks(Actor self) : self_(self) {}

  Epoch now(LaneMask lanes) const { return {self_, time_, lanes}; }
  /// Whether the whole epoch happens before each of `lanes`.
  bool have_seen(LaneMask lanes, Epoch epoch, Mark mark = Mark::none) const;
  /// The same, but a relaxed barrier between them is enough. See `Clock::elapsed`.
  bool come_after(LaneMask lanes, Epoch epoch) const {
    return have_seen(lanes, epoch) || have_seen(lanes, epoch, Mark::lifetime);
  }
  bool have_marks(LaneMask lanes) const;

  /// Returns these lanes' clocks joined with their current epoch, and then advances the time.
  Clock release(LaneMask lanes);
  void acquire(LaneMask lanes, const SharedClock& clock);
  void acquire(LaneMask lanes, Clock clock);
  /// Replaces the lanes' clocks. `clock` must include what they released, and they must have
  /// acquired nothing since.
  void adopt(LaneMask lanes, const SharedClock& clock);

  /// Marks the lanes' clocks and their own accesses. This orders no lane after another.
  void mark(LaneMask lanes, Mark mark);

  void synchronize(LaneMask lanes, LaneMask alive);

 private:
  Clock own_accesses(LaneMask lanes) const;
  template <class F>
  void for_each_group(LaneMask lanes, const F& act) const;

  Actor self_ = {};
  std::uint32_t time_ = 1;
  std::uint32_t synchronized_ = 0;  // Every lane has seen the warp's accesses up to this time.
  std::array<SharedClock, warp_size> known_ = {};
  bool is_uniform_ = true;  // If set, every lane uses `known_[0]`.

  SharedClock last_acquired_;  // Keeps a polling loop from joining the same clock twice.
  LaneMask last_acquirers_ = 0;
};

}  // namespace warpsmith::interp
