// Validates one instruction against the spec.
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

/// Whether to accept only what the manual allows, or also what ptxas tolerates. The releases up to
/// 13.0, which take no version after 9.0, tolerate a little more.
enum class Rigor : std::uint8_t { manual, ptxas, old_ptxas };

/// A form, the modifier in each of its slots, and the spec's entry for each operand.
struct Match {
  const spec::Form* form = nullptr;
  Rigor rigor = Rigor::manual;
  std::array<const spec::Choice*, max_slots> choices = {};
  std::array<const spec::Operand*, max_operands> operands = {};

  Mod in_slot(int slot) const;
  Mod resolve(spec::ModifierRef ref) const { return ref.slot < 0 ? ref.fixed : in_slot(ref.slot); }
  /// Returns the first of these modifiers that the instruction has, or `none`.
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
  std::optional<std::size_t> operand = {};  ///< The index of the offending operand.
};

/// If both members are set, the instruction violates the manual in a way that ptxas tolerates.
struct Verdict {
  std::optional<Match> match;
  std::optional<Violation> violation;
};

Verdict check_instruction(const InstructionFacts& facts, Dialect dialect);

/// Returns the violation if `feature` is not available in this dialect.
std::optional<Violation> check_gate(const spec::Gate& gate, std::string_view feature,
                                    Dialect dialect);

/// Whether an operand lists fields in its brackets, as `[endpoint, offset]` does. The builder has
/// no way to write those.
bool has_bracketed_fields(const Match& match);

/// Spells the match as a builder chain, such as `ptx::ld.global.u32`, with the modifiers in the
/// form's order.
std::string cpp_spelling(const Match& match);

/// Spells an instruction as PTX, such as `ld.global.u32`.
std::string spelling(Op op, std::span<const Mod> modifiers);

}  // namespace warpsmith::ptx
