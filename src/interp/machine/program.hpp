// A kernel and the functions that it calls, decoded once into steps that each act on a whole warp.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "interp/lane_mask.hpp"
#include "interp/machine/call_tree.hpp"
#include "interp/machine/frontend.hpp"
#include "interp/memory/constants.hpp"
#include "interp/memory/global_memory.hpp"
#include "support/shared_names.hpp"

namespace warpsmith::interp {

class Execution;
using Action = std::function<void(Execution&)>;

/// The action of an instruction that cannot be run.
struct Refusal {
  void operator()(Execution& execution) const;

  FindingKind kind;
  std::string message;
};

/// A row of a warp's register file: one 64-bit value for each lane. Literals, special registers
/// and the addresses of variables have rows too, so every operand is read in the same way.
enum class Slot : std::uint32_t {
  sink = 0,
  zero = 1,
  one = 2,
  carry = 3,
  clock = 4,
  first_free = 6
};

/// The parts of a vector register, and the halves of a 128-bit one, are in consecutive slots.
constexpr Slot operator+(Slot slot, std::size_t offset) {
  return Slot{static_cast<std::uint32_t>(slot) + static_cast<std::uint32_t>(offset)};
}

struct Predicate {
  Slot slot = Slot::one;
  bool is_negated = false;
};

struct Step {
  Action action;
  Predicate guard = {};
  bool is_plain = false;  ///< It neither branches nor waits.
};

/// As on an H100, the first 1 KiB of shared memory is reserved.
inline constexpr std::uint32_t shared_base = 0x400;

/// An AMDGCN wave runs in lockstep, and its accesses stay in order. The machine therefore treats it
/// as a warp with one lane, and the wave keeps its own registers.
struct Program {
  virtual ~Program() = default;

  bool runs_waves() const { return warp_threads > warp_size; }
  /// The lane of the machine's warp that runs a thread of the block.
  LaneMask lane_of(std::uint32_t thread) const {
    return lane_bit(runs_waves() ? 0 : thread % warp_size);
  }

  std::unique_ptr<const Frontend> frontend;
  GlobalMemory* memory = nullptr;
  std::uint32_t warp_threads = warp_size;
  std::string name;
  std::vector<Step> steps;
  std::vector<std::uint64_t> parameter_offsets;
  const Constants* constants = nullptr;  ///< Null for AMDGCN.
  std::uint64_t warp_bytes = 0;          ///< The host memory that a warp's registers take.
  std::uint32_t dynamic_shared_start = shared_base;
  SharedNames shared_names;  ///< Their offsets are from `shared_base`.
  bool uses_reserved_shared = false;
  bool predates_dependent_launch = false;  ///< Its target has no `griddepcontrol`.
  /// For each thread. Nothing allocates registers here, so this is only a typical number.
  std::uint32_t registers = 32;
  std::uint32_t local_bytes = 0;  ///< What the kernel itself declares, for each thread.
  mutable CallTree call_tree;
};

}  // namespace warpsmith::interp
