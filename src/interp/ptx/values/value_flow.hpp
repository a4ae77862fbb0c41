// Follows what a warp's registers were computed from.
//
// Right code often loads more than it needs, or computes a value that it then discards with a
// select. So an undefined value, or a load that races, matters only once it is stored or branched
// on. An address also remembers the shared array that it points into.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "interp/ptx/ptx_program.hpp"
#include "interp/ptx/values/undefined.hpp"

namespace warpsmith::interp {

struct AddressOperand;

class ValueFlow {
 public:
  explicit ValueFlow(const PtxProgram& program);

  void mark_unset(std::span<const Slot> slots);

  /// Call this before a step's action. See `Frontend::prepare`.
  void follow(Execution& execution, LaneMask unguarded);

  /// An action with `Flow::loads` calls this after it has taken its address.
  void start_load(const Execution& execution);
  /// An action with `Flow::stores` calls this first. The values are of `size` bytes each. Returns
  /// the lanes that pass a value from unwritten memory on to shared memory, which is no use of it.
  LaneMask start_store(Execution& execution, const AddressOperand& address,
                       std::span<const Slot> values, std::uint32_t size);
  /// The action calls this for those lanes, after it has written their values.
  void spoil(Execution& execution, const AddressOperand& address, std::span<const Slot> values,
             std::uint32_t size, LaneMask lanes) const;
  /// The same as the other `start_load`, for a load that may be of local memory. It must come
  /// before the registers are written, since one of them may hold the address.
  void start_load(const Execution& execution, const AddressOperand& address,
                  std::span<const Slot> values, std::uint32_t size);
  /// For a function of the runtime that reads local memory.
  void use_local_memory(Execution& execution, unsigned lane, std::uint64_t address,
                        std::uint64_t size);
  LocalValues& local() { return local_; }

  /// Keeps the flawed pieces of the step's read, and returns them as a cause for these lanes.
  Undefined from_memory(const Execution& execution, std::span<const Access> pieces, LaneMask lanes);

  const Undefined& undefined_in(Slot slot) const { return of(slot).undefined; }
  /// Replaces what is known of the lanes in `among`.
  void set_undefined(Slot slot, LaneMask among, const Undefined& value);
  /// These add to what is known of one register, and of all the step's results.
  void add_undefined(Slot slot, const Undefined& value);
  void add_to_results(const Execution& execution, const Undefined& value);

  std::uint16_t array_in(Slot slot) const { return of(slot).array; }
  std::vector<std::uint32_t> unused_loads() const;

 private:
  struct Source {
    std::uint64_t loads = 0;  // A bit for each load that it depends on. See `pending_`.
    Undefined undefined = {};
    std::uint16_t array = 0;
  };

  Source& of(Slot slot) { return sources_[static_cast<std::size_t>(slot)]; }
  const Source& of(Slot slot) const { return sources_[static_cast<std::size_t>(slot)]; }
  Source operands_of(const Instruction& instruction, LaneMask lanes) const;
  void set_results(const Execution& execution, const Source& result);
  void use(Execution& execution, const Source& source);
  LaneMask spoiling_lanes(const Execution& execution, const AddressOperand& address,
                          const Undefined& stored) const;
  const Access& flawed_read_of(const Undefined& value) const;
  void report_use(Execution& execution, const Undefined& value);
  std::uint64_t bit_of_load(std::uint32_t step);
  LaneMask lanes_affected(Execution& execution, LaneMask among) const;
  Row result_with(Execution& execution, std::uint64_t bits) const;

  std::vector<Source> sources_;
  LocalValues local_;
  std::map<std::uint32_t, std::vector<Access>> flawed_reads_;  // By step.

  // A load has a bit only from when it first runs until its value is first used.
  std::vector<std::uint8_t> load_states_;  // By step: 0, 1 + the bit, or `used`.
  std::array<std::uint32_t, 64> steps_of_bits_ = {};
  std::uint64_t pending_ = 0;
  std::uint64_t free_ = ~std::uint64_t{0};
};

}  // namespace warpsmith::interp
