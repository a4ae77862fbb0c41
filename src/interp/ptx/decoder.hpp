// Reads one instruction for the function that gives its opcode a meaning.
#pragma once

#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "interp/machine.hpp"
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

  std::uint64_t value(const Execution& execution, unsigned lane) const {
    return execution.row(base)[lane] + static_cast<std::uint64_t>(offset);
  }
};

/// Modifiers and operands are taken one by one. Whatever is left at the end makes the instruction
/// unsupported, so nothing is ever ignored.
class Decoder {
 public:
  using Words = std::initializer_list<std::string_view>;

  /// Whether a register may be wider than the type, as in ld, st and cvt.
  enum class Width : std::uint8_t { exact, at_least };

  Decoder(Symbols& symbols, ptx::Node instruction) : symbols_(symbols), view_(instruction) {}

  std::string_view opcode() const { return view_.opcode; }
  Predicate guard();

  bool take(std::string_view modifier);
  /// The first of `choices` that the instruction has, or "".
  std::string_view take_any(Words choices);
  std::string_view require_any(Words choices);
  /// Takes the first modifier that begins with `prefix`, and gives the rest of it.
  std::string_view require_prefixed(std::string_view prefix);
  /// The first type that is left, which `allowed` must admit.
  Type take_type(bool (*allowed)(Type));
  SpaceModifier take_space();

  bool has_operand() const { return next_operand_ < view_.operands.size(); }
  bool next_is_vector() const;
  std::size_t next_vector_size() const;

  Slot source(Type type, Width width = Width::exact);
  Slot destination(Type type, Width width = Width::exact);
  std::vector<Slot> sources(Type type, std::size_t count, Width width = Width::exact);
  std::vector<Slot> destinations(Type type, std::size_t count, Width width = Width::exact);
  /// `d` or `d|p`. With no `p`, the second is the sink.
  std::pair<Slot, Slot> destination_pair(Type type);
  Predicate predicate();
  std::int64_t literal();
  AddressOperand address(SpaceModifier in);
  /// `[map, {x, y}]`.
  std::pair<Slot, std::vector<Slot>> tensor(std::size_t rank);
  std::uint32_t label();

  /// A source that may also be `variable+offset`.
  std::pair<Slot, std::int64_t> source_with_offset(Type type);

  void finish() const;
  [[noreturn]] void unsupported(std::string_view what = {}) const;

 private:
  [[noreturn]] void invalid(ptx::Node node, std::string message) const;
  ptx::Node next_operand();
  Symbol resolve(ptx::Node name);
  Slot register_slot(ptx::Node node, Type type, Width width);
  Slot source_slot(ptx::Node node, Type type, Width width);
  Slot destination_slot(ptx::Node node, Type type, Width width);
  std::vector<ptx::Node> elements(ptx::Node operand, std::size_t count) const;

  Symbols& symbols_;
  ptx::InstructionView view_;
  std::size_t next_operand_ = 0;
};

/// By opcode. Each family of instructions adds its own.
using DecoderTable = std::map<std::string_view, Action (*)(Decoder&)>;

void add_arithmetic(DecoderTable& table);
void add_bulk_copies(DecoderTable& table);
void add_conversions(DecoderTable& table);
void add_loads_and_stores(DecoderTable& table);
void add_matrix_operations(DecoderTable& table);
void add_synchronization(DecoderTable& table);
void add_warp_operations(DecoderTable& table);

}  // namespace warpsmith::interp
