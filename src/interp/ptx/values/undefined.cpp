#include "interp/ptx/values/undefined.hpp"

#include <iterator>
#include <vector>

namespace warpsmith::interp {

Undefined Undefined::joined(const Undefined& other) const {
  if (lanes == 0 || (other.lanes != 0 && other.cause > cause)) {
    return other;
  }
  return {lanes | (other.cause == cause ? other.lanes : 0), origin, cause, has_calls, calls};
}

Undefined after_arithmetic(const Undefined& value, std::uint32_t step) {
  if (value.cause == Cause::padding) {
    return {value.lanes, value.origin, Cause::memory};
  }
  return value.cause == Cause::unset ? Undefined{value.lanes, step, Cause::calculated_from_unset}
                                     : value;
}

void LocalValues::store(unsigned lane, std::uint64_t address, std::uint64_t size,
                        const Undefined& value) {
  values_.erase(values_.lower_bound({lane, address}), values_.lower_bound({lane, address + size}));
  if ((value.lanes & lane_bit(lane)) != 0 && value.cause != Cause::unset) {
    for (std::uint64_t at = address; at < address + size; ++at) {
      values_.emplace(Place(lane, at), value.in(lane_bit(lane)));
    }
  }
}

// A load may also take padding, so one defined byte is enough.
Undefined LocalValues::load(unsigned lane, std::uint64_t address, std::uint64_t size) const {
  const auto first = values_.lower_bound({lane, address});
  const auto last = values_.lower_bound({lane, address + size});
  return std::cmp_equal(std::distance(first, last), size) ? first->second : Undefined();
}

void LocalValues::copy(unsigned lane, std::uint64_t to, std::uint64_t from, std::uint64_t size) {
  const std::vector<std::pair<Place, Undefined>> moved(values_.lower_bound({lane, from}),
                                                       values_.lower_bound({lane, from + size}));
  store(lane, to, size, {});
  for (const auto& [place, value] : moved) {
    values_.emplace(Place(lane, to + (place.second - from)), value);
  }
}

}  // namespace warpsmith::interp
