// The modifiers and operands that the families of memory instructions share.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "interp/memory/atomic_operation.hpp"
#include "interp/ptx/lanes.hpp"
#include "interp/races/ordering.hpp"

namespace warpsmith::interp {

/// Room for the most that one lane moves at a time.
using LaneBytes = std::array<std::byte, 32>;

/// Registers whose values lie side by side in memory.
struct Registers {
  Registers(Type type, std::vector<Slot> slots);

  std::uint32_t bytes() const { return static_cast<std::uint32_t>(slots.size() * size_of(type)); }
  void read(const Execution& execution, unsigned lane, std::byte* to) const;
  void write(const Execution& execution, unsigned lane, const std::byte* from) const;

  Type type;
  std::vector<Slot> slots;
};

/// `.v2`, `.v4` or `.v8`, or else 1.
std::size_t take_vector_width(Decoder& in, Type type);

/// `.relaxed.gpu` and the like. An instruction that names neither has the strength given.
Ordering take_ordering(Decoder& in, Strength unnamed);
std::optional<AtomicOperation::Kind> take_atomic_kind(Decoder& in);

/// There is no cache here, so hints to one change nothing. Call it after the other operands.
void take_cache_hints(Decoder& in);

// `.async` with an mbarrier in another block. Each has taken its own modifiers and the data's type.
Action remote_store(Decoder& in, Type type, std::optional<AtomicOperation::Kind> reduction);

}  // namespace warpsmith::interp
