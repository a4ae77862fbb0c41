// Resolves the names in a kernel and its functions to slots and addresses.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "interp/ptx/ptx_program.hpp"

namespace warpsmith::interp {

struct Symbol {
  enum class Class : std::uint8_t { reg, special, variable, function };

  Class of;
  Slot slot = Slot::sink;  ///< Holds the value, or the address.
  Type type = b32;
  Space space = Space::generic;  ///< A function's parameters are kept in local memory.
  std::uint32_t parts = 1;       ///< The element count of a vector register.
  std::uint32_t bytes = 0;
};

using PlaceValue = std::function<std::uint64_t(const ThreadPlace&)>;

/// Looks up a name such as "%tid.x". Returns null for an unknown name, and for a clock or timer.
PlaceValue special_register(std::string_view name, const Program& program);

/// Allocates the program's slots, and lays out each variable when it is first used.
class Symbols {
 public:
  explicit Symbols(PtxProgram& program) : program_(program), table_(program.image->symbols) {}

  PtxProgram& program() { return program_; }

  /// Until the next call, registers and local variables belong to this routine.
  void enter(Routine& routine, const ptx::FunctionView& function);
  bool is_in_kernel() const { return routine_ == &program_.kernel; }

  const ptx::Symbol* declaration_of(ptx::Node name) const { return table_.find(name); }
  /// Resolves a declared name. Throws if the CPU device cannot allocate it.
  Symbol find(ptx::Node name, const ptx::Symbol& declared);
  std::optional<Symbol> find_special(const std::string& name);
  std::optional<std::uint32_t> step_of_label(ptx::Node name) const;

  /// The index of the shared array that an offset from a placed variable points into, or 0.
  std::uint16_t array_at(const ptx::Symbol& declared, std::int64_t offset);

  Slot constant(std::uint64_t bits);
  Slot new_slots(std::uint32_t count);

  void use_function(const ptx::Symbol& function);
  /// Returns a function that is referenced but not yet decoded, or null.
  const ptx::Symbol* next_function();

  /// Places dynamic shared memory after the static part.
  void finish();

 private:
  Slot preset(PlaceValue value, bool varies_by_lane = false);
  void place_labels(ptx::Node block, std::uint32_t& step);
  Passed place_passed(const ptx::VariableView& variable);
  Symbol place(const ptx::Symbol& declared);
  Slot place_shared(const ptx::Symbol& declared);
  std::uint16_t add_array(SharedName array);
  Slot place_in_frame(const ptx::VariableView& variable);

  PtxProgram& program_;
  const ptx::SymbolTable& table_;
  Routine* routine_ = nullptr;
  std::map<std::pair<const ptx::Symbol*, std::uint64_t>, Symbol> placed_;
  std::map<std::string, Slot> specials_;
  std::map<const ptx::Symbol*, std::uint32_t> labels_;
  std::map<std::uint64_t, Slot> constants_;
  std::vector<const ptx::Symbol*> functions_to_decode_;
  std::uint64_t shared_end_ = shared_base;
  std::uint64_t dynamic_alignment_ = 16;
  std::optional<Slot> dynamic_shared_;
  SharedNames dynamic_names_;
  std::map<const ptx::Symbol*, std::uint16_t> static_arrays_;
  std::map<std::uint32_t, std::uint16_t> dynamic_arrays_;  // By offset in dynamic shared memory.
};

/// Describes a register or a variable as an argument or result of a call.
Passed as_passed(const Symbol& symbol);

}  // namespace warpsmith::interp
