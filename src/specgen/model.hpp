// spec/ptx, once read. docs/spec.md describes the notation.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace warpsmith::specgen {

struct Gate {
  std::string ptx = "1.0";
  std::string sm = "50";

  auto operator<=>(const Gate&) const = default;
};

/// One position in a chain of modifiers.
struct Slot {
  std::string name;  ///< Of its set, or empty if the modifiers are written in place.
  std::string notation;
  bool is_optional = false;
  std::vector<std::string> choices;
};

struct ValueRange {
  std::int64_t first;
  std::int64_t last;
  std::int64_t step;
};

/// A modifier that is fixed, or else is whichever one fills a slot.
struct ModifierRef {
  std::string fixed;
  int slot = -1;
};

/// `factor * value / divisor`, where the value is a number within a slot's modifier, or else 1.
struct Count {
  int slot = -1;
  char field = 0;
  int factor = 1;
  int divisor = 1;
};

struct Operand {
  std::string notation;
  std::string name;
  std::string direction = "in";
  std::vector<std::string> accepts;  ///< Names from `spec::Accepts`.
  ModifierRef type;
  ModifierRef space;
  Count count;
  std::vector<ValueRange> ranges;
  bool is_optional = false;
  std::string only_with;
};

struct Form {
  std::string syntax;
  std::vector<Slot> slots;
  std::vector<Operand> operands;
  Gate gate;
  std::map<std::string, Gate> modifier_gates;
};

struct Instruction {
  std::string name;
  std::string doc;
  std::vector<Form> forms;

  std::string opcode() const { return name.substr(0, name.find('.')); }
};

struct Target {
  std::string name;  ///< Without `sm_`.
  std::string ptx;
};

struct SpecialRegister {
  std::string name;
  std::string type;
  std::string doc;
  bool has_components = false;
  Gate gate;
};

struct Spec {
  std::vector<Instruction> instructions;  ///< Sorted by opcode.
  std::vector<Target> targets;
  std::vector<std::string> versions;
  std::vector<SpecialRegister> special_registers;
  std::map<std::string, std::string> order_classes;   ///< By modifier.
  std::map<std::string, std::string> register_types;  ///< For types that no register has.

  std::vector<std::string> opcodes() const;
  /// The names of `Type` come first, in its order.
  std::vector<std::string> modifiers() const;
};

Spec read_spec(const std::filesystem::path& folder);

/// Gives the notation of the set with this name, and throws if there is none.
using SetLookup = std::function<std::string(const std::string&)>;

std::vector<std::string> expand_set(std::string_view notation, const SetLookup& lookup);
std::vector<Slot> parse_syntax(std::string_view syntax, const SetLookup& lookup);
Operand parse_operand(std::string_view notation, const std::vector<Slot>& slots);

/// `and` is `and_`, `2d` is `_2d`, and `shared::cta` is `shared_cta`.
std::string cpp_name(std::string_view name);

std::string names_header(const Spec& spec);
std::string instructions_header(const Spec& spec);
std::string tables_source(const Spec& spec);

}  // namespace warpsmith::specgen
