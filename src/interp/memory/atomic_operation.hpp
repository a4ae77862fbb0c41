// What `atom`, `red` and the reducing copies do to a value in memory.
#pragma once

#include <cstddef>
#include <cstdint>

#include "warpsmith/support/type.hpp"

namespace warpsmith::interp {

struct AtomicOperation {
  enum class Kind : std::uint8_t { add, min, max, inc, dec, and_, or_, xor_, exch };

  Kind kind;
  Type type;
  bool flushes = false;  ///< Whether an f32 sum flushes subnormal numbers to zero.

  std::uint64_t apply(std::uint64_t old, std::uint64_t operand) const;
  /// Applies the operation to each element in `bytes` contiguous bytes.
  void apply(std::byte* memory, const std::byte* operands, std::size_t bytes) const;
};

}  // namespace warpsmith::interp
