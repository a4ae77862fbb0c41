// The builder's surface. The chains of an opcode are an automaton over its modifiers, with one
// class template for each state.
#include <algorithm>
#include <set>
#include <tuple>

#include <fmt/core.h>

#include "specgen/ptx/model.hpp"
#include "support/syntax/cpp_names.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::specgen {
namespace {

constexpr std::string_view banner = "// Generated from spec/ptx. Do not edit.\n#pragma once\n\n";

// How far a chain has come in one form.
using Position = std::pair<const Form*, std::size_t>;
using Positions = std::set<Position>;

struct State {
  bool is_complete = false;
  std::map<std::string, int> next;

  bool operator<(const State& other) const {
    return std::tie(is_complete, next) < std::tie(other.is_complete, other.next);
  }
};

// Subset construction. States are numbered after their successors, and equal ones are merged.
class Automaton {
 public:
  int state_for(const Positions& positions) {
    if (const auto known = by_positions_.find(positions); known != by_positions_.end()) {
      return known->second;
    }
    State state;
    std::map<std::string, Positions> moves;
    for (const Position& position : positions) {
      state.is_complete |= add_moves(position, moves);
    }
    for (const auto& [modifier, reached] : moves) {
      state.next[modifier] = state_for(reached);
    }
    const auto [entry, is_new] = by_content_.emplace(state, static_cast<int>(states_.size()));
    if (is_new) {
      states_.push_back(state);
    }
    by_positions_[positions] = entry->second;
    return entry->second;
  }

  const std::vector<State>& states() const { return states_; }

 private:
  // Returns whether the chain may also end here.
  static bool add_moves(Position position, std::map<std::string, Positions>& moves) {
    const std::vector<Slot>& slots = position.first->slots;
    for (std::size_t i = position.second; i < slots.size(); ++i) {
      for (const std::string& choice : slots[i].choices) {
        moves[choice].emplace(position.first, i + 1);
      }
      if (!slots[i].is_optional) {
        return false;
      }
    }
    return true;
  }

  std::vector<State> states_;
  std::map<Positions, int> by_positions_;
  std::map<State, int> by_content_;
};

// Members are references: were they values, every spelling would be instantiated at once.
std::string state_class(std::size_t index, const State& state) {
  std::string text = fmt::format(
      "template <Op O, Mod... P>\nstruct S{0} : {1} {{\n  constexpr S{0}() : {1}(O, {{P...}}) "
      "{{}}\n",
      index, state.is_complete ? "Mnemonic" : "Chain");
  for (const auto& [modifier, next] : state.next) {
    const std::string type = fmt::format("S{}<O, P..., Mod::{}>", next, cpp_name(modifier));
    text +=
        fmt::format("  static constexpr const {0}& {1} = node<{0}>;\n", type, cpp_name(modifier));
  }
  return text + "};\n";
}

std::string hover_text(const Instruction& instruction) {
  std::string text = fmt::format("/// `{}`: {}\n/// ```\n", instruction.name, instruction.doc);
  for (const Form& form : instruction.forms) {
    if (form.is_tolerated) {
      continue;
    }
    Names operands;
    operands.reserve(form.operands.size());
    for (const Operand& operand : form.operands) {
      operands.push_back(
          fmt::format("{}{}: {}", operand.name, operand.is_optional ? "?" : "", operand.notation));
    }
    text += fmt::format("/// {}({})  PTX {}, sm_{}\n", form.syntax, join(operands, ", "),
                        form.gate.ptx, form.gate.sm);
  }
  return text + "/// ```\n";
}

std::string special_register(const SpecialRegister& special) {
  const auto builtin = [&](std::string_view component) {
    return fmt::format("{{\"%{}{}\", Type::{}}}", special.name, component, special.type);
  };
  if (!special.has_components) {
    return fmt::format("/// {}\ninline constexpr Builtin {} = {};\n", special.doc,
                       cpp_name(special.name), builtin(""));
  }
  return fmt::format("/// {}\ninline constexpr Builtin3 {} = {{{}, {}, {}}};\n", special.doc,
                     special.name, builtin(".x"), builtin(".y"), builtin(".z"));
}

std::string enumerators(const std::vector<std::string>& names) {
  std::string text;
  for (const std::string& name : names) {
    text += fmt::format("  {},\n", cpp_name(name));
  }
  return text;
}

}  // namespace

std::string names_header(const Spec& spec) {
  return fmt::format(
      "{}#include <cstdint>\n\nnamespace warpsmith::ptx {{\n\n"
      "enum class Op : std::uint16_t {{\n{}}};\n\n"
      "enum class Mod : std::uint16_t {{\n  none,  ///< Adds nothing to a chain.\n{}}};\n\n"
      "}}  // namespace warpsmith::ptx\n",
      banner, enumerators(spec.opcodes()), enumerators(spec.modifiers()));
}

std::string instructions_header(const Spec& spec) {
  Automaton automaton;
  std::string objects;
  for (const std::string& opcode : spec.opcodes()) {
    Positions start;
    for (const Instruction& instruction : spec.instructions) {
      if (instruction.opcode() != opcode) {
        continue;
      }
      objects += hover_text(instruction);
      for (const Form& form : instruction.forms) {
        if (!form.is_tolerated) {
          start.emplace(&form, 0);
        }
      }
    }
    objects += fmt::format("inline constexpr chain::S{0}<Op::{1}> {1};\n\n",
                           automaton.state_for(start), cpp_name(opcode));
  }
  for (const SpecialRegister& special : spec.special_registers) {
    objects += special_register(special);
  }
  std::string classes;
  for (std::size_t i = 0; i < automaton.states().size(); ++i) {
    classes += state_class(i, automaton.states()[i]);
  }
  return fmt::format(
      "{}#include \"warpsmith/ptx/instruction.hpp\"\n\nnamespace warpsmith::ptx {{\n"
      "namespace chain {{\n\ntemplate <class T>\ninline constexpr T node{{}};\n\n{}\n"
      "}}  // namespace chain\n\n{}\n}}  // namespace warpsmith::ptx\n",
      banner, classes, objects);
}

}  // namespace warpsmith::specgen
