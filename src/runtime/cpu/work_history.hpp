// The CPU device does a stream's work at once, but a GPU could still be running it. This remembers
// what that work touched until the host waits for it, so that unordered work can be checked.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "interp/memory/earlier_work.hpp"
#include "runtime/cpu/stream_order.hpp"

namespace warpsmith {

/// Its cost depends on the ranges that each piece of work touches, and not on how much came before.
class WorkHistory {
 public:
  struct Work : interp::EarlierWork {
    Moment moment;
  };

  explicit WorkHistory(const StreamOrder& order) : order_(order) {}

  /// Finds an unfinished access that `clock` does not include, and that races with this use of a
  /// range.
  std::optional<interp::EarlierAccess> find_conflict(const WorkClock& clock, std::uint64_t address,
                                                     std::uint64_t size, interp::Use use,
                                                     interp::Strength strength) const;

  /// `clock` is what comes before the work.
  void add(const std::shared_ptr<const Work>& work, const interp::TouchedBytes& bytes,
           const WorkClock& clock);
  void forget(std::uint64_t address, std::uint64_t size);
  void clear() { ranges_.clear(); }

 private:
  struct Record {
    friend bool operator==(const Record&, const Record&) = default;

    std::shared_ptr<const Work> work;
    interp::Use use;
    interp::Strength strength;
  };

  struct Range {
    std::uint64_t start;
    std::vector<Record> records;
  };

  using Ranges = std::map<std::uint64_t, Range>;  // By their ends. No two overlap.

  /// Returns the first range that starts at or after the address, after splitting one there.
  Ranges::iterator split_at(std::uint64_t address);
  void add(const Record& record, std::uint64_t address, std::uint64_t end, const WorkClock& clock);
  void add_to(std::vector<Record>& records, const Record& record, const WorkClock& clock) const;

  const StreamOrder& order_;
  Ranges ranges_;
};

}  // namespace warpsmith
