// The modifiers and operands that the families of memory instructions share.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "interp/memory/atomic_operation.hpp"
#include "interp/ptx/lanes.hpp"
#include "interp/races/ordering.hpp"

namespace warpsmith::interp {

/// Holds the largest value that one lane can load or store.
using LaneBytes = std::array<std::byte, 32>;

/// Registers whose values are contiguous in memory.
struct Registers {
  Registers(Type type, std::vector<Slot> slots);

  std::uint32_t bytes() const { return static_cast<std::uint32_t>(slots.size() * size_of(type)); }
  void read(const Execution& execution, unsigned lane, std::byte* to) const {
    read(execution, lane_bit(lane), to, 0);
  }
  void write(const Execution& execution, unsigned lane, const std::byte* from) const {
    write(execution, lane_bit(lane), from, 0);
  }
  /// The same for several lanes, whose bytes are `stride` apart.
  void read(const Execution& execution, LaneMask lanes, std::byte* to, std::size_t stride) const;
  void write(const Execution& execution, LaneMask lanes, const std::byte* from,
             std::size_t stride) const;

  Type type;
  std::vector<Slot> slots;
};

/// Extends `access`, which is for the first of `lanes`, over the following lanes whose addresses
/// continue it, or for a read, repeat it. It is resolved in place.
void coalesce(Execution& execution, const AddressOperand& address, LaneMask lanes, Access& access);

/// Takes `.v2`, `.v4` or `.v8`, and returns the element count, which is 1 if there is none.
std::size_t take_vector_width(Decoder& in, Type type);

/// Takes the memory order and scope, such as `.relaxed.gpu`. `unnamed` is the default strength.
Ordering take_ordering(Decoder& in, Strength unnamed);
std::optional<AtomicOperation::Kind> take_atomic_kind(Decoder& in);

/// Takes and ignores cache hints, since there is no cache. Call this after taking the operands.
void take_cache_hints(Decoder& in);

// Decodes `st.async` and `red.async`, which signal an mbarrier in another block. The caller has
// already taken the type and its own modifiers.
Action remote_store(Decoder& in, Type type, std::optional<AtomicOperation::Kind> reduction);

}  // namespace warpsmith::interp
