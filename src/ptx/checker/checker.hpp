// Holds one instruction to the spec.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ptx/checker/facts.hpp"

namespace warpsmith::ptx {

inline constexpr std::size_t max_slots = 16;
inline constexpr std::size_t max_operands = 12;

/// Whether to go by the manual, or also by what ptxas lets pass.
enum class Rigor : std::uint8_t { manual, ptxas };

/// A form, the modifier in each of its slots, and the row that each operand answers to.
struct Match {
  const spec::Form* form = nullptr;
  Rigor rigor = Rigor::manual;
  std::array<const spec::Choice*, max_slots> choices = {};
  std::array<const spec::Operand*, max_operands> operands = {};

  Mod in_slot(int slot) const;
  Mod resolve(spec::ModifierRef ref) const { return ref.slot < 0 ? ref.fixed : in_slot(ref.slot); }
  /// The first of these that the instruction has, or `none`.
  Mod first_of(spec::Modifiers modifiers) const;

  bool calls_for(const spec::Operand& operand) const;
  bool accepts(const spec::Operand& operand, spec::Accepts classes) const;
  Type type_of(const spec::Operand& operand) const;
  std::size_t count_of(const spec::Operand& operand) const;
  Space space_of(const spec::Operand& operand) const;
};

struct Violation {
  FindingKind kind;
  std::string message;
  std::vector<std::string> notes = {};
  std::optional<std::size_t> operand = {};  ///< The one at fault.
};

/// With both parts, the instruction breaks the manual in a way that ptxas tolerates.
struct Verdict {
  std::optional<Match> match;
  std::optional<Violation> violation;
};

Verdict check_instruction(const InstructionFacts& facts, Dialect dialect);

/// Why `feature` cannot be used in this dialect, if it cannot.
std::optional<Violation> check_gate(const spec::Gate& gate, std::string_view feature,
                                    Dialect dialect);

/// `ptx::ld.global.u32`: a chain has its modifiers in the order of the form.
std::string cpp_spelling(const Match& match);

/// `ld.global.u32`.
std::string spelling(Op op, std::span<const Mod> modifiers);

}  // namespace warpsmith::ptx
