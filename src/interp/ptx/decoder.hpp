// Gives the decoder of an opcode access to one instruction's modifiers and operands.
#pragma once

#include <functional>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "interp/ptx/state.hpp"
#include "interp/ptx/symbols.hpp"

namespace warpsmith::interp {

struct SpaceModifier {
  Space space = Space::generic;
  bool may_be_remote = false;
};

struct AddressOperand {
  SpaceModifier in;
  Slot base;
  std::int64_t offset;
  std::uint16_t array = 0;  ///< If it names a shared array, that array's index.

  std::uint64_t value(const Execution& execution, unsigned lane) const {
    return execution.row(base)[lane] + static_cast<std::uint64_t>(offset);
  }

  /// A weak access by one lane, aligned to its size.
  Access access(const Execution& execution, unsigned lane, std::uint32_t size, Use use) const {
    return {.site = execution.site(lane),
            .space = in.space,
            .address = value(execution, lane),
            .size = size,
            .alignment = size,
            .use = use,
            .may_be_remote = in.may_be_remote,
            .array = array_in(execution)};
  }

  /// The shared array that the address comes from, or null.
  const SharedName* array_in(const Execution& execution) const {
    const std::uint16_t index = array != 0 ? array : values_of(execution).array_in(base);
    return index == 0 ? nullptr : &program_of(execution).arrays[index];
  }
};

/// Modifiers and operands are taken one by one. Whatever is left at the end makes the instruction
/// unsupported, so nothing is ever ignored.
class Decoder {
 public:
  using Words = std::initializer_list<std::string_view>;

  /// Whether a register may be wider than the type, as in ld, st and cvt.
  enum class Width : std::uint8_t { exact, at_least };

  /// An operand of a video instruction, such as `-a.b0`. The selector has no dot and may be empty.
  struct Part {
    Slot slot;
    std::string_view selector;
    bool is_negated;
  };

  /// The registers that the operands name are recorded in `facts`.
  Decoder(Symbols& symbols, ptx::Node instruction, Instruction& facts)
      : symbols_(symbols), view_(instruction), facts_(facts) {}

  Instruction& facts() { return facts_; }
  PtxProgram& program() { return symbols_.program(); }

  std::string_view opcode() const { return view_.opcode; }
  Predicate guard();

  bool has(std::string_view modifier) const;
  bool take(std::string_view modifier);
  /// The first of `choices` that the instruction has, or "".
  std::string_view take_any(Words choices);
  std::string_view require_any(Words choices);
  /// The first modifier that passes the test, or "".
  std::string_view take_if(const std::function<bool(std::string_view)>& test);
  /// Takes the first remaining type for which `allowed` is true.
  Type take_type(bool (*allowed)(Type));
  SpaceModifier take_space();

  std::size_t operands_left() const { return view_.operands.size() - next_operand_; }
  bool has_operand() const { return operands_left() > 0; }
  bool next_is(ptx::Kind kind) const;
  bool next_is_predicate() const;
  /// The element count of `{a, b}` or of a vector register, and 0 for any other operand.
  std::size_t next_vector_size() const;

  /// A 128-bit value has its high half in the next slot.
  Slot source(Type type, Width width = Width::exact);
  Slot destination(Type type, Width width = Width::exact);
  std::vector<Slot> sources(Type type, std::size_t count, Width width = Width::exact);
  std::vector<Slot> destinations(Type type, std::size_t count, Width width = Width::exact);
  /// Takes `d` or `d|p`. If there is no `p`, the second slot is the sink.
  std::pair<Slot, Slot> destination_pair(Type type);
  Part source_part();
  Part destination_part();
  Predicate predicate();
  std::int64_t literal();
  AddressOperand address(SpaceModifier in);
  /// Takes `[map, {x, y}]`.
  std::pair<Slot, std::vector<Slot>> tensor(std::size_t rank);
  std::uint32_t label();
  /// The steps that a `.branchtargets` list names.
  std::vector<std::uint32_t> label_list();
  /// Takes a call's list of arguments or results, such as `(a, b)`.
  std::vector<Passed> passed_list(bool is_written);
  /// Skips an operand that has no effect here, such as a call's prototype or list of targets.
  void skip_operand() { next_operand(); }

  /// A source that may also be `variable+offset` or `variable[index]`.
  AddressOperand source_with_offset(Type type);

  /// Checks that nothing is left, and returns the whole action of the instruction.
  Action finish(Action action);
  [[noreturn]] void unsupported(std::string_view what = {}) const;

 private:
  [[noreturn]] void invalid(ptx::Node node, std::string message) const;
  ptx::Node next_operand();
  Symbol resolve(ptx::Node name);
  std::uint32_t step_of(ptx::Node label) const;
  std::optional<AddressOperand> variable_address(ptx::Node node);
  AddressOperand indexed_address(const Symbol& array, ptx::Node subscript);
  Slot register_slot(ptx::Node node, Type type, Width width, bool is_written = false);
  std::vector<Slot> slots(Type type, std::size_t count, Width width, bool is_written);
  Slot source_slot(ptx::Node node, Type type, Width width);
  Slot destination_slot(ptx::Node node, Type type, Width width);
  std::vector<ptx::Node> elements(ptx::Node operand, std::size_t count) const;

  Symbols& symbols_;
  ptx::InstructionView view_;
  Instruction& facts_;
  std::vector<Action> indexing_;  // These compute the addresses of indexed arrays.
  std::size_t next_operand_ = 0;
};

/// The decoder of each opcode. Each family of instructions adds its own entries.
using DecoderTable = std::map<std::string_view, Action (*)(Decoder&)>;

// These instructions neither branch nor wait.
void add_arithmetic(DecoderTable& table);
void add_atomics(DecoderTable& table);
void add_conversions(DecoderTable& table);
void add_copies(DecoderTable& table);
void add_launch_control(DecoderTable& table);
void add_loads_and_stores(DecoderTable& table);

// These instructions may branch or wait.
void add_control_flow(DecoderTable& table);
void add_matrix_moves(DecoderTable& table);
void add_mbarriers(DecoderTable& table);
void add_mma(DecoderTable& table);
void add_synchronization(DecoderTable& table);
void add_tcgen05(DecoderTable& table);
void add_tensor_maps(DecoderTable& table);
void add_warp_operations(DecoderTable& table);
void add_wgmma(DecoderTable& table);

/// The action of an instruction that is only a hint.
inline void do_nothing(Execution& /*execution*/) {}

}  // namespace warpsmith::interp
