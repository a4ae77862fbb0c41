// What the PTX decoders know of a kernel, beyond the steps that the machine runs.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "interp/machine/machine.hpp"
#include "interp/ptx/module_image.hpp"

namespace warpsmith::interp {

/// A register that an instruction names.
struct RegisterUse {
  Slot slot;
  bool is_written;
  Type type;  ///< The type that the instruction uses it as.
  NodeId node;
};

/// What an instruction does with its sources. This decides when an undefined value is reported.
enum class Flow : std::uint8_t {
  uses,        ///< It branches on them, passes them to a function, or sends them to memory.
  stores,      ///< It is an `st`, which uses them unless they go to local memory.
  loads,       ///< It uses them as an address, and its results come from memory.
  moves,       ///< It only copies or rearranges their bits.
  selects,     ///< As `moves`, but one source may mask out another.
  calculates,  ///< It does arithmetic on them.
  mixes,       ///< Its results depend on other lanes, so its action follows the values itself.
};

/// The location of a parameter, argument or result. It is either in registers, or in local memory
/// at the address that the slot holds.
struct Passed {
  Slot slot;
  std::uint32_t bytes;
  std::uint32_t parts;  ///< The number of registers, or 0 if it is in memory.
};

/// The first register of an `ld` or `st`, and its address.
struct Moved {
  Slot value;
  Slot base;
  std::int64_t offset;
  Space space;
};

struct Call {
  Slot function;
  std::vector<Passed> arguments;
  std::vector<Passed> results;
};

struct Instruction {
  NodeId node;
  NodeId source_mark;  ///< The current `.loc`, or `none`.
  std::vector<RegisterUse> registers = {};
  /// The shared array whose address it takes, as an index into `PtxProgram::arrays`, or 0.
  std::uint16_t array = 0;
  Flow flow = Flow::uses;
  /// How many of its first sources may be an address that the result is an offset from.
  std::uint8_t address_sources = 0;
  bool is_move = false;     ///< It is a `mov`, which ptxas may eliminate.
  bool is_product = false;  ///< It is a `wgmma`, which checks its own registers.
  bool is_aligned = false;  ///< Every lane of the warp must run it, or none.
  bool is_store = false;
  bool repacks = false;      ///< It is of a kind that a compiler uses to take a struct apart.
  bool reads_clock = false;  ///< It reads `Slot::clock` or the high half in the next slot.

  /// The registers that decide where the thread goes next, or that leave its function.
  std::vector<Slot> steering = {};
  std::vector<Slot> compared = {};  ///< The expected value of an `atom.cas`.
  std::optional<Moved> moved = {};
  std::optional<Call> call = {};
  bool is_poll = false;        ///< It is a load whose value may reach `steering`.
  bool opens_swap = false;     ///< It is a load whose value is copied to `compared`.
  bool has_neighbour = false;  ///< It is a load, and another reads the bytes just beside its own.
  bool has_reader = false;     ///< Some instruction reads a register that it writes.
};

/// A slot that has a value when a warp starts.
struct Preset {
  Slot slot;
  std::function<std::uint64_t(const ThreadPlace&)> value;
  bool varies_by_lane;
};

struct Routine {
  std::string_view name;
  std::optional<std::uint32_t> entry;  ///< Empty if the module has no body for it.
  Slot address = Slot::sink;  ///< The slot that holds its address, if an instruction names it.
  std::vector<Passed> results = {};
  std::vector<Passed> parameters = {};

  Slot first_slot = Slot::sink;
  Slot end_slot = Slot::sink;
  /// The `.local` and `.param` variables. Each slot is set to the frame's address plus the offset.
  std::vector<std::pair<Slot, std::uint32_t>> frame_variables = {};
  std::uint64_t frame_bytes = 0;
  std::uint64_t frame_alignment = 16;
};

struct PtxProgram : Program {
  std::shared_ptr<ModuleImage> image;
  std::vector<Instruction> instructions;  ///< One for each step.
  std::vector<Preset> presets;
  Routine kernel;
  std::map<std::uint64_t, Routine> functions;  ///< Keyed by address.
  std::uint32_t slot_count = static_cast<std::uint32_t>(Slot::first_free);
  std::vector<Slot> unset_slots;  ///< The registers with no value when a warp starts, in order.
  /// The shared arrays that an address must stay within. The first is a placeholder.
  std::vector<SharedName> arrays = {SharedName{}};
  /// The registers that a thread starts with, if the launch bounds settle that.
  std::optional<std::uint32_t> entry_registers;
  std::uint32_t most_registers_asked = 0;  ///< By any `setmaxnreg`.
  bool has_products = false;
  /// The first `tcgen05` step with each value of `.cta_group`.
  std::map<unsigned, std::uint32_t> cta_groups;
};

inline const PtxProgram& program_of(const Execution& execution) {
  return static_cast<const PtxProgram&>(execution.cluster.program);
}

inline const Instruction& instruction_of(const Execution& execution) {
  return program_of(execution).instructions[execution.step];
}

}  // namespace warpsmith::interp
