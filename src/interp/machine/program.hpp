// A kernel and the functions that it calls, decoded once into steps that each act on a whole warp.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "interp/lane_mask.hpp"
#include "interp/machine/frontend.hpp"
#include "interp/ptx/module_image.hpp"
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

/// A register that an instruction names.
struct RegisterUse {
  Slot slot;
  bool is_written;
  Type type;  ///< The type that the instruction uses it as.
  NodeId node;
};

/// What a step does with its sources. This decides when an uninitialized value is reported.
enum class Flow : std::uint8_t {
  uses,      ///< It stores them, branches on them, or gives them to another thread.
  computes,  ///< It only computes its results from them.
  selects,   ///< As `computes`, but one source may mask out another.
};

struct Step {
  Action action;
  Predicate guard;
  NodeId node;
  NodeId source_mark;  ///< The current `.loc`, or `none`.
  std::vector<RegisterUse> registers = {};
  Flow flow = Flow::uses;
  bool is_plain = false;     ///< It neither branches nor waits.
  bool is_move = false;      ///< It is a `mov`, which ptxas may eliminate.
  bool is_product = false;   ///< It is a `wgmma`, which checks its own registers.
  bool reads_clock = false;  ///< It reads `Slot::clock` or the high half in the next slot.
};

/// What a special register's value depends on.
struct ThreadPlace;

/// A slot that has a value when a warp starts.
struct Preset {
  Slot slot;
  std::function<std::uint64_t(const ThreadPlace&)> value;
  bool varies_by_lane;
};

/// The location of a parameter, argument or result. It is either in registers, or in local memory
/// at the address that the slot holds.
struct Passed {
  Slot slot;
  std::uint32_t bytes;
  std::uint32_t parts;  ///< The number of registers, or 0 if it is in memory.
};

struct Routine {
  std::string_view name;
  std::optional<std::uint32_t> entry;  ///< Empty if the module has no body for it.
  std::vector<Passed> results = {};
  std::vector<Passed> parameters = {};

  Slot first_slot = Slot::sink;
  Slot end_slot = Slot::sink;
  /// The `.local` and `.param` variables. Each slot is set to the frame's address plus the offset.
  std::vector<std::pair<Slot, std::uint32_t>> frame_variables = {};
  std::uint64_t frame_bytes = 0;
  std::uint64_t frame_alignment = 16;
};

/// As on an H100, the first 1 KiB of shared memory is reserved.
inline constexpr std::uint32_t shared_base = 0x400;

/// An AMDGCN wave runs in lockstep, and its accesses stay in order. The machine therefore treats it
/// as a warp with one lane, and the wave keeps its own registers.
struct Program {
  bool runs_waves() const { return warp_threads > warp_size; }
  /// The lane of the machine's warp that runs a thread of the block.
  LaneMask lane_of(std::uint32_t thread) const {
    return lane_bit(runs_waves() ? 0 : thread % warp_size);
  }

  std::unique_ptr<const Frontend> frontend;
  GlobalMemory* memory = nullptr;
  std::uint32_t warp_threads = warp_size;
  std::shared_ptr<ModuleImage> image;  ///< Null for AMDGCN.
  std::vector<Step> steps;
  std::vector<Preset> presets;
  Routine kernel;
  std::map<std::uint64_t, Routine> functions;  ///< Keyed by address.
  std::vector<std::uint64_t> parameter_offsets;
  std::uint32_t slot_count = static_cast<std::uint32_t>(Slot::first_free);
  std::uint32_t dynamic_shared_start = shared_base;
  SharedNames shared_names;  ///< Their offsets are from `shared_base`.
  bool has_products = false;
};

}  // namespace warpsmith::interp
