#pragma once

#include <cstdint>
#include <map>
#include <utility>

#include "interp/memory/access.hpp"

namespace warpsmith::interp {

/// The bytes of a cluster's shared memory that hold values computed from unwritten memory. A scan
/// over a partly filled array stores such values and never uses them.
class SpoiledBytes {
 public:
  bool empty() const { return causes_.empty(); }

  /// `cause` is the read of unwritten memory that the bytes' value comes from.
  void add(std::uint64_t address, std::uint64_t size, const Access& cause);
  void remove(std::uint64_t address, std::uint64_t size);
  /// Null if no byte of the range is spoiled. The result lives as long as this object.
  const Access* cause_in(std::uint64_t address, std::uint64_t size) const;

 private:
  std::map<std::uint64_t, const Access*> causes_;                    // For each byte.
  std::map<std::pair<std::uint32_t, std::uint64_t>, Access> reads_;  // By step and address.
};

}  // namespace warpsmith::interp
