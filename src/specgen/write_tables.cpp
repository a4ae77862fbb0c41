// The checker's tables, as constant data in the types of ptx/checker/spec.hpp.
#include <algorithm>

#include <fmt/core.h>

#include "specgen/model.hpp"
#include "support/text.hpp"
#include "warpsmith/support/error.hpp"
#include "warpsmith/support/type.hpp"

namespace warpsmith::specgen {
namespace {

using Rows = std::vector<std::string>;

// "90" is sm_90 and all later. "90a" is that target alone. "100f" is its family from there on.
bool admits(std::string_view requirement, const std::string& target) {
  const int wanted = std::stoi(std::string(requirement));
  const int own = std::stoi(target);
  if (requirement.ends_with('f')) {
    const bool is_specific = target.ends_with('a') || target.ends_with('f');
    return is_specific && own >= wanted && own / 10 == wanted / 10;
  }
  return requirement.ends_with('a') ? requirement == target : own >= wanted;
}

std::string modifier(const std::string& name) {
  return "Mod::" + (name.empty() ? "none" : cpp_name(name));
}

std::string reference(const ModifierRef& ref) {
  return fmt::format("{{{}, {}}}", modifier(ref.fixed), ref.slot);
}

class TableWriter {
 public:
  explicit TableWriter(const Spec& spec) : spec_(spec) {}

  std::string source() {
    const std::string tables =
        join(Rows{array("std::string_view", opcode_rows()), array("Modifier", modifier_rows()),
                  array("Form", form_rows()), array("SpecialRegister", special_rows()),
                  array("TargetInfo", target_rows()), array("Version", version_rows())},
             ", ");
    return fmt::format(
        "// Generated from spec/ptx. Do not edit.\n#include \"ptx/checker/spec.hpp\"\n\n"
        "namespace warpsmith::ptx::spec {{\nnamespace {{\n\n{}\n}}  // namespace\n\n"
        "constinit const Tables tables = {{{}}};\n\n}}  // namespace warpsmith::ptx::spec\n",
        arrays_, tables);
  }

 private:
  // Defines an array unless an equal one exists, and returns its name.
  std::string array(std::string_view type, const Rows& rows) {
    if (rows.empty()) {
      return "{}";
    }
    const std::string content = join(rows, ",\n    ");
    const auto [entry, is_new] =
        array_names_.emplace(std::string(type) + content, fmt::format("a{}", array_names_.size()));
    if (is_new) {
      arrays_ += fmt::format("constexpr {} {}[] = {{\n    {}}};\n", type, entry->second, content);
    }
    return entry->second;
  }

  std::string version(std::string text) const {
    if (std::ranges::find(spec_.versions, text) == spec_.versions.end()) {
      throw Error("spec", fmt::format("PTX {} is not among the versions in common.json", text));
    }
    return fmt::format("{{{}}}", text.replace(text.find('.'), 1, ", "));
  }

  std::string gate(const Gate& gate) const {
    std::uint64_t mask = 0;
    Rows words;
    for (const std::string_view requirement : split(gate.sm, '|')) {
      for (std::size_t i = 0; i < spec_.targets.size(); ++i) {
        mask |= admits(requirement, spec_.targets[i].name) ? std::uint64_t{1} << i : 0;
      }
      const bool is_open = !requirement.ends_with('a') && !requirement.ends_with('f');
      words.push_back(fmt::format("sm_{}{}", requirement, is_open ? " or later" : ""));
    }
    return fmt::format("{{{}, {:#x}, \"{}\"}}", version(gate.ptx), mask, one_of(words));
  }

  std::string slot_row(const Slot& slot, const Form& form) {
    Rows choices;
    for (const std::string& choice : slot.choices) {
      const auto found = form.modifier_gates.find(choice);
      const bool is_gated = found != form.modifier_gates.end();
      choices.push_back(fmt::format("{{{}, {}}}", modifier(choice),
                                    is_gated ? array("Gate", {gate(found->second)}) : "nullptr"));
    }
    return fmt::format(R"({{"{}", "{}", {}, {}}})", slot.name, slot.notation, slot.is_optional,
                       array("Choice", choices));
  }

  std::string operand_row(const Operand& operand) {
    Rows ranges;
    for (const ValueRange& range : operand.ranges) {
      ranges.push_back(fmt::format("{{{}, {}, {}}}", range.first, range.last, range.step));
    }
    const Count& count = operand.count;
    return fmt::format(
        R"({{"{}", Direction::{}, Accepts::{}, {}, {}, {{{}, {}, {}, {}}}, {}, {}, {}}})",
        operand.name, operand.direction, join(operand.accepts, " | Accepts::"),
        reference(operand.type), reference(operand.space), count.slot,
        static_cast<int>(count.field), count.factor, count.divisor, array("ValueRange", ranges),
        operand.is_optional, modifier(operand.only_with));
  }

  std::string form_row(const Instruction& instruction, const Form& form) {
    Rows slots;
    for (const Slot& slot : form.slots) {
      slots.push_back(slot_row(slot, form));
    }
    Rows operands;
    for (const Operand& operand : form.operands) {
      operands.push_back(operand_row(operand));
    }
    return fmt::format("{{Op::{}, \"{}\", {}, {}, {}, {}}}", cpp_name(instruction.opcode()),
                       form.syntax, std::ranges::count(instruction.name, '.'), array("Slot", slots),
                       array("Operand", operands), gate(form.gate));
  }

  Rows form_rows() {
    Rows rows;
    for (const Instruction& instruction : spec_.instructions) {
      for (const Form& form : instruction.forms) {
        rows.push_back(form_row(instruction, form));
      }
    }
    return rows;
  }

  Rows opcode_rows() const {
    Rows rows;
    for (const std::string& opcode : spec_.opcodes()) {
      rows.push_back(fmt::format("\"{}\"", opcode));
    }
    return rows;
  }

  Rows modifier_rows() const {
    Rows rows = {"{}"};
    for (const std::string& name : spec_.modifiers()) {
      const auto order = spec_.order_classes.find(name);
      const auto held = spec_.register_types.find(name);
      const bool is_held = held != spec_.register_types.end();
      const std::string own_type = type_named(name) ? name : "b32";
      rows.push_back(fmt::format("{{\".{}\", Order::{}, Type::{}, {}}}", name,
                                 order == spec_.order_classes.end() ? "any" : order->second,
                                 is_held ? held->second : own_type, is_held));
    }
    return rows;
  }

  Rows special_rows() const {
    Rows rows;
    for (const SpecialRegister& special : spec_.special_registers) {
      rows.push_back(fmt::format("{{\"%{}\", {}}}", special.name, gate(special.gate)));
    }
    return rows;
  }

  Rows target_rows() const {
    Rows rows;
    for (const Target& target : spec_.targets) {
      rows.push_back(fmt::format("{{\"sm_{}\", {}, {}}}", target.name, std::stoi(target.name),
                                 version(target.ptx)));
    }
    return rows;
  }

  Rows version_rows() const {
    Rows rows;
    for (const std::string& text : spec_.versions) {
      rows.push_back(version(text));
    }
    return rows;
  }

  const Spec& spec_;
  std::string arrays_;
  std::map<std::string, std::string> array_names_;
};

}  // namespace

std::string tables_source(const Spec& spec) {
  return TableWriter(spec).source();
}

}  // namespace warpsmith::specgen
