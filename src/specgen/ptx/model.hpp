// The parsed contents of spec/ptx. docs/spec.md describes the notation.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpsmith::specgen {

using Names = std::vector<std::string>;

struct Gate {
  std::string ptx = "1.0";
  std::string sm = "10";

  auto operator<=>(const Gate&) const = default;
};

/// One position in a chain of modifiers. Here and below, "tolerated" means that ptxas accepts
/// something that the PTX manual does not allow.
struct Slot {
  std::string name;      ///< Empty unless operands may refer to it.
  std::string notation;  ///< The choices, in the spec's notation.
  bool is_optional = false;
  bool is_absence_tolerated = false;
  Names choices;
  Names tolerated;

  Names all_choices() const;
};

struct ValueRange {
  std::int64_t first;
  std::int64_t last;
  std::int64_t step;
};

/// Refers to a fixed modifier, or to whichever modifier fills a slot.
struct ModifierRef {
  std::string fixed;
  int slot = -1;
};

/// A vector's length. It is `by_choice[i]` if choice i fills the slot, and otherwise `if_empty`.
struct Count {
  int if_empty = 1;
  int slot = -1;
  std::vector<int> by_choice = {};
};

struct Operand {
  std::string name;
  std::string notation;  ///< Omits the tolerated alternatives.
  std::string direction = "in";
  Names accepts;  ///< Names from `spec::Accepts`.
  Names tolerates;
  ModifierRef type;
  ModifierRef space;
  Count count;
  std::vector<ValueRange> ranges;
  std::string selectors;
  bool is_optional = false;
  Names only_with;
  std::vector<Operand> fields;  ///< What its brackets hold, besides a tensor map and coordinates.
};

/// Applies if the instruction has one modifier from each of the lists in `when`.
struct Rule {
  std::vector<Names> when;
  std::string verb;  ///< "needs", "excludes" or "gate".
  Names others = {};
  Gate gate = {};
  bool is_breach_tolerated = false;
};

struct Form {
  std::string syntax;  ///< Omits the tolerated modifiers.
  std::vector<Slot> slots;
  std::size_t name_slots = 0;
  std::vector<Operand> operands;
  Gate gate;
  std::optional<Gate> also;  ///< A second gate under which the form is available.
  std::optional<Gate> retired;
  std::map<std::string, Gate> modifier_gates;
  std::vector<Rule> rules;
  bool is_tolerated = false;
};

struct Instruction {
  std::string name;
  std::string doc;
  std::vector<Form> forms;

  std::string opcode() const { return name.substr(0, name.find('.')); }
};

struct SpecialRegister {
  std::string name;
  std::string type;
  std::string doc;
  bool has_components = false;
  std::string narrowest;  ///< The narrowest type that `mov` may read it as.
  Gate gate;
};

struct Directive {
  std::string name;
  Names places;
  int fewest_arguments;
  int most_arguments;
  Gate gate;
};

struct Spec {
  std::vector<Instruction> instructions;  ///< Sorted by opcode.
  Names versions;
  std::vector<SpecialRegister> special_registers;
  std::vector<Directive> directives;
  std::map<std::string, std::string> order_classes;   ///< By modifier.
  std::map<std::string, std::string> register_types;  ///< For types that no register has.
  Names repeatable;
  Names ignored;

  Names opcodes() const;
  /// The names of the `Type` enumerators come first, in the same order.
  Names modifiers() const;
};

Spec read_spec(const std::filesystem::path& folder);

/// Gives the notation of the set with this name, and throws if there is none.
using SetLookup = std::function<std::string(const std::string&)>;

/// Parses `4`, `0..7` or `24..256:8`.
ValueRange parse_range(std::string_view text);
int parse_integer(std::string_view text);

/// Splits at each `|` that is outside parentheses.
std::vector<std::string_view> alternatives(std::string_view notation);
/// Returns the notation with every `$set` replaced by its members.
std::string flatten_set(std::string_view notation, const SetLookup& lookup);
Names expand_set(std::string_view notation, const SetLookup& lookup);

/// Fills in the form's slots and its syntax.
void parse_syntax(std::string_view syntax, const SetLookup& lookup, Form& form);
std::vector<Names> parse_condition(std::string_view notation, const SetLookup& lookup);
Rule parse_rule(std::string_view notation, const SetLookup& lookup);
std::vector<Operand> parse_operands(std::string_view notation, const std::vector<Slot>& slots,
                                    const SetLookup& lookup);

std::string names_header(const Spec& spec);
std::string instructions_header(const Spec& spec);
std::string tables_source(const Spec& spec);

}  // namespace warpsmith::specgen
