#include "runtime/cpu/work_history.hpp"

#include <algorithm>
#include <iterator>

namespace warpsmith {

std::optional<interp::EarlierAccess> WorkHistory::find_conflict(const WorkClock& clock,
                                                                std::uint64_t address,
                                                                std::uint64_t size, interp::Use use,
                                                                interp::Strength strength) const {
  const auto races = [&](const Record& record) {
    const bool are_atomic = strength == interp::Strength::device && record.strength == strength;
    return (use != interp::Use::read || record.use != interp::Use::read) && !are_atomic &&
           !order_.is_finished(record.work->moment) && !clock.includes(record.work->moment);
  };
  for (auto next = ranges_.upper_bound(address);
       next != ranges_.end() && next->second.start < address + size; ++next) {
    const auto& [end, range] = *next;
    if (const auto found = std::ranges::find_if(range.records, races);
        found != range.records.end()) {
      const std::uint64_t start = std::max(address, range.start);
      return interp::EarlierAccess{found->work, found->use, start,
                                   std::min(end, address + size) - start};
    }
  }
  return std::nullopt;
}

// The plain writes come last, because they replace the work's other accesses.
void WorkHistory::add(const std::shared_ptr<const Work>& work, const interp::TouchedBytes& bytes,
                      const WorkClock& clock) {
  for (const interp::Use use : {interp::Use::read, interp::Use::write}) {
    for (const interp::Strength strength : {interp::Strength::device, interp::Strength::weak}) {
      const Record record = {work, use, strength};
      bytes.bytes(use, strength).for_each([&](std::uint64_t address, std::uint64_t size) {
        add(record, address, address + size, clock);
      });
    }
  }
}

void WorkHistory::forget(std::uint64_t address, std::uint64_t size) {
  split_at(address + size);
  const auto first = split_at(address);
  ranges_.erase(first, ranges_.upper_bound(address + size));
}

WorkHistory::Ranges::iterator WorkHistory::split_at(std::uint64_t address) {
  const auto next = ranges_.upper_bound(address);
  if (next != ranges_.end() && next->second.start < address) {
    ranges_.emplace_hint(next, address, next->second);
    next->second.start = address;
  }
  return next;
}

void WorkHistory::add(const Record& record, std::uint64_t address, std::uint64_t end,
                      const WorkClock& clock) {
  split_at(end);
  for (auto next = split_at(address); address < end; ++next) {
    if (next == ranges_.end() || next->second.start > address) {
      const std::uint64_t gap_end = next == ranges_.end() ? end : std::min(end, next->second.start);
      next = ranges_.emplace_hint(next, gap_end, Range{address, {}});
    }
    Range& range = next->second;
    add_to(range.records, record, clock);
    const auto before = next == ranges_.begin() ? next : std::prev(next);
    if (before->first == address && before->second.records == range.records) {
      range.start = before->second.start;
      ranges_.erase(before);
    }
    address = next->first;
  }
}

// Whatever races with an earlier record that is ordered before the new one, and is no stronger,
// also races with the new one. So it is dropped.
void WorkHistory::add_to(std::vector<Record>& records, const Record& record,
                         const WorkClock& clock) const {
  constexpr std::size_t most_records = 16;
  const bool is_plain_write =
      record.use == interp::Use::write && record.strength == interp::Strength::weak;
  std::erase_if(records, [&](const Record& earlier) {
    const bool is_alike = earlier.use == record.use && earlier.strength == record.strength;
    return order_.is_finished(earlier.work->moment) ||
           ((is_plain_write || is_alike) && clock.includes(earlier.work->moment));
  });
  if (records.size() == most_records) {
    const auto read = std::ranges::find(records, interp::Use::read, &Record::use);
    records.erase(read == records.end() ? records.begin() : read);
  }
  records.push_back(record);
}

}  // namespace warpsmith
