// Holds one instruction to the spec. The caller has looked up every name, so the checker needs no
// scopes and serves the builder and parsed code alike.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "ptx/checker/spec.hpp"
#include "warpsmith/ptx/operand_shape.hpp"
#include "warpsmith/support/value.hpp"

namespace warpsmith::ptx {

inline constexpr std::size_t max_slots = 16;

/// What the checker needs to know about a register, a literal or a name.
struct ScalarFacts {
  enum class Class : std::uint8_t { reg, negated, integer, real, special, variable, label, sink };

  Class of;
  Type type = b32;  ///< As declared.
  Space space = Space::generic;
  std::int64_t value = 0;
  std::string_view special_name = {};
};

struct OperandFacts {
  Shape shape = Shape::scalar;
  std::span<const ScalarFacts> parts;  ///< For a tensor: the map, then the coordinates.
  std::int64_t offset = 0;
};

struct InstructionFacts {
  Op op;
  std::span<const Mod> modifiers;
  std::span<const OperandFacts> operands;
};

struct Dialect {
  Target target;
  Version version;
};

/// A form, and the modifier in each of its slots.
struct Match {
  const spec::Form* form = nullptr;
  std::array<const spec::Choice*, max_slots> choices = {};

  Mod in_slot(int slot) const;
  Mod resolve(spec::ModifierRef ref) const { return ref.slot < 0 ? ref.fixed : in_slot(ref.slot); }
  bool has(Mod mod) const;

  /// The operands that these modifiers call for, in order.
  std::vector<const spec::Operand*> operands() const;
  Type type_of(const spec::Operand& operand) const;
  std::size_t count_of(const spec::Operand& operand) const;
  Space space_of(const spec::Operand& operand) const;
};

struct Violation {
  std::string kind;
  std::string message;
  std::vector<std::string> notes = {};
};

std::variant<Match, Violation> check_instruction(const InstructionFacts& facts, Dialect dialect);

/// Why `feature` cannot be used in this dialect, if it cannot.
std::optional<Violation> check_gate(const spec::Gate& gate, std::string_view feature,
                                    Dialect dialect);

/// `ld.global.u32`.
std::string spelling(Op op, std::span<const Mod> modifiers);

}  // namespace warpsmith::ptx
