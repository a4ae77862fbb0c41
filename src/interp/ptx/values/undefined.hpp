// Undefined values, and where they come from.
#pragma once

#include <cstdint>
#include <map>
#include <utility>

#include "interp/lane_mask.hpp"
#include "interp/machine/call_tree.hpp"

namespace warpsmith::interp {

/// Why a value is undefined. The later causes are the graver ones.
enum class Cause : std::uint8_t {
  unset,    ///< Compilers copy and store registers that have no value, so this is never reported.
  padding,  ///< A load of what may be a struct's padding. It can be copied, but not otherwise used.
  oversized_shift,
  zero_divisor,
  calculated_from_unset,
  absent_lane,
  failed_cancel,
  memory,  ///< A load with a `Flaw`.
};

struct Undefined {
  Undefined in(LaneMask some) const { return {lanes & some, origin, cause, has_calls, calls}; }
  /// Keeps only the graver cause, with its lanes.
  Undefined joined(const Undefined& other) const;

  LaneMask lanes = 0;
  std::uint32_t origin = 0;  ///< The step at which the value became undefined.
  Cause cause = Cause::unset;
  bool has_calls = false;  ///< If not, the value has never left the function of its origin.
  Calls calls = Calls::none;
};

/// A value that is calculated from an unset register is reported, unlike the register itself.
Undefined after_arithmetic(const Undefined& value, std::uint32_t step);

/// The undefined values in a warp's local memory. In unoptimized code, that is where variables,
/// arguments and results are, so a store to it is no use of a value.
class LocalValues {
 public:
  bool empty() const { return values_.empty(); }
  void store(unsigned lane, std::uint64_t address, std::uint64_t size, const Undefined& value);
  Undefined load(unsigned lane, std::uint64_t address, std::uint64_t size) const;
  void copy(unsigned lane, std::uint64_t to, std::uint64_t from, std::uint64_t size);

 private:
  using Place = std::pair<unsigned, std::uint64_t>;

  std::map<Place, Undefined> values_;  // For each byte of each lane.
};

}  // namespace warpsmith::interp
