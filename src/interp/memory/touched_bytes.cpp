#include "interp/memory/touched_bytes.hpp"

#include <algorithm>
#include <utility>

namespace warpsmith::interp {

void ByteSet::add(std::uint64_t address, std::uint64_t size) {
  const std::uint64_t end = address + size;
  auto next = starts_.lower_bound(address);
  decltype(starts_)::node_type absorbed;
  while (next != starts_.end() && next->first < end) {
    address = std::min(address, next->second);
    absorbed = starts_.extract(next++);
  }
  if (next != starts_.end() && next->second <= end) {
    next->second = std::min(next->second, address);
  } else if (absorbed) {
    absorbed.key() = end;
    absorbed.mapped() = address;
    starts_.insert(next, std::move(absorbed));
  } else if (size > 0) {
    starts_.emplace_hint(next, end, address);
  }
}

void ByteSet::add(const ByteSet& other) {
  for (const auto& [end, start] : other.starts_) {
    add(start, end - start);
  }
}

bool ByteSet::intersects(const ByteSet& other) const {
  return std::ranges::any_of(starts_, [&](const auto& range) {
    return other.intersects(range.second, range.first - range.second);
  });
}

bool ByteSet::intersects(std::uint64_t address, std::uint64_t size) const {
  const auto next = starts_.upper_bound(address);
  return next != starts_.end() && next->second < address + size;
}

bool ByteSet::contains(std::uint64_t address, std::uint64_t size) const {
  const auto next = starts_.lower_bound(address + size);
  return next != starts_.end() && next->second <= address;
}

void TouchedBytes::add(std::uint64_t address, std::uint64_t size, Use use, Strength strength) {
  Uses& uses = strength == Strength::device ? atomic_ : weak_;
  (use == Use::read ? uses.read : uses.written).add(address, size);
}

void TouchedBytes::add(const TouchedBytes& other) {
  weak_.read.add(other.weak_.read);
  weak_.written.add(other.weak_.written);
  atomic_.read.add(other.atomic_.read);
  atomic_.written.add(other.atomic_.written);
}

std::optional<Use> TouchedBytes::conflict(std::uint64_t address, std::uint64_t size, Use use,
                                          Strength strength) const {
  for (const Uses* uses : {&weak_, &atomic_}) {
    if (uses == &atomic_ && strength == Strength::device) {
      break;
    }
    if (uses->written.intersects(address, size)) {
      return Use::write;
    }
    if (use != Use::read && uses->read.intersects(address, size)) {
      return Use::read;
    }
  }
  return std::nullopt;
}

bool TouchedBytes::interferes_with(const TouchedBytes& other) const {
  for (const Uses* own : {&weak_, &atomic_}) {
    for (const Uses* theirs : {&other.weak_, &other.atomic_}) {
      if (own->read.intersects(theirs->written) || own->written.intersects(theirs->written) ||
          own->written.intersects(theirs->read)) {
        return true;
      }
    }
  }
  return false;
}

const ByteSet& TouchedBytes::bytes(Use use, Strength strength) const {
  const Uses& uses = strength == Strength::device ? atomic_ : weak_;
  return use == Use::read ? uses.read : uses.written;
}

bool TouchedBytes::has_written_any(std::uint64_t address, std::uint64_t size) const {
  return weak_.written.intersects(address, size) || atomic_.written.intersects(address, size);
}

bool TouchedBytes::has_written(std::uint64_t address, std::uint64_t size) const {
  return weak_.written.contains(address, size) || atomic_.written.contains(address, size);
}

}  // namespace warpsmith::interp
