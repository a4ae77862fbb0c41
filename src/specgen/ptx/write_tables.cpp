// The checker's tables, as constant data in the types of ptx/checker/spec.hpp.
#include <algorithm>

#include <fmt/core.h>

#include "specgen/ptx/model.hpp"
#include "support/register_types.hpp"
#include "support/syntax/cpp_names.hpp"
#include "warpsmith/support/error.hpp"
#include "warpsmith/support/target.hpp"
#include "warpsmith/support/text.hpp"
#include "warpsmith/support/type.hpp"

namespace warpsmith::specgen {
namespace {

using Rows = std::vector<std::string>;

// "90" means sm_90 and all later targets, and "90a" means only sm_90a. "100f" means the `a` and `f`
// targets of that family, from sm_100 on.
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

std::string flags(const std::string& type, const Names& names) {
  return names.empty() ? type + "{}" : type + "::" + join(names, " | " + type + "::");
}

class TableWriter {
 public:
  explicit TableWriter(const Spec& spec) : spec_(spec), modifiers_(spec.modifiers()) {}

  std::string source() {
    const std::string tables =
        join(Rows{array("std::string_view", opcode_rows()), array("Modifier", modifier_rows()),
                  array("Form", form_rows()), array("SpecialRegister", special_rows()),
                  array("Directive", directive_rows()), array("Version", version_rows())},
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
      throw Error(FindingKind::spec,
                  fmt::format("PTX {} is not among the versions in common.json", text));
    }
    return fmt::format("{{{}}}", text.replace(text.find('.'), 1, ", "));
  }

  std::string gate(const Gate& gate) const {
    std::uint64_t mask = 0;
    Rows words;
    for (const std::string_view requirement : split(gate.sm, '|')) {
      for (const Target target : Target::all(GpuVendor::nvidia)) {
        const std::string name(target.name().substr(std::string_view("sm_").size()));
        mask |= admits(requirement, name) ? std::uint64_t{1} << target.index() : 0;
      }
      const bool is_open = !requirement.ends_with('a') && !requirement.ends_with('f');
      words.push_back(fmt::format("sm_{}{}", requirement, is_open ? " or later" : ""));
    }
    return fmt::format("{{{}, {:#x}, \"{}\"}}", version(gate.ptx), mask, one_of(words));
  }

  std::string pointer_to(const std::optional<Gate>& one) {
    return one ? array("Gate", {gate(*one)}) : "nullptr";
  }

  std::string modifiers(const Names& names) {
    Rows rows;
    std::ranges::transform(names, std::back_inserter(rows), modifier);
    return array("Mod", rows);
  }

  std::string slot_row(const Slot& slot, const Form& form) {
    Rows choices;
    for (const std::string& choice : slot.all_choices()) {
      const auto found = form.modifier_gates.find(choice);
      const bool is_gated = found != form.modifier_gates.end();
      choices.push_back(fmt::format("{{{}, {}, {}}}", modifier(choice),
                                    contains(slot.tolerated, choice),
                                    is_gated ? array("Gate", {gate(found->second)}) : "nullptr"));
    }
    return fmt::format(R"({{"{}", "{}", {}, {}, {}}})", slot.name, slot.notation, slot.is_optional,
                       slot.is_absence_tolerated, array("Choice", choices));
  }

  std::string count_row(const Count& count) {
    Rows values;
    for (const int value : count.by_choice) {
      values.push_back(std::to_string(value));
    }
    return fmt::format("{{{}, {}, {}}}", count.if_empty, count.slot, array("int", values));
  }

  std::string operand_row(const Operand& operand) {
    Rows ranges;
    for (const ValueRange& range : operand.ranges) {
      ranges.push_back(fmt::format("{{{}, {}, {}}}", range.first, range.last, range.step));
    }
    return fmt::format(
        R"({{"{}", "{}", Direction::{}, {}, {}, {}, {}, {}, {}, "{}", {}, {}, {}, {}}})",
        operand.name, operand.notation, operand.direction, flags("Accepts", operand.accepts),
        flags("Accepts", operand.tolerates), reference(operand.type), reference(operand.space),
        count_row(operand.count), array("ValueRange", ranges), operand.selectors,
        operand.is_optional, modifiers(operand.only_with), operands(operand.fields),
        operand.fields.size());
  }

  std::string operands(const std::vector<Operand>& list) {
    Rows rows;
    for (const Operand& operand : list) {
      rows.push_back(operand_row(operand));
    }
    return array("Operand", rows);
  }

  std::string rule_row(const Rule& rule) {
    Rows lists;
    for (const Names& list : rule.when) {
      lists.push_back(modifiers(list));
    }
    return fmt::format("{{{}, Verb::{}, {}, {}, {}}}", array("Modifiers", lists), rule.verb,
                       modifiers(rule.others), gate(rule.gate), rule.is_breach_tolerated);
  }

  std::uint64_t digest(const Form& form) const {
    std::uint64_t bits = 0;
    for (const Slot& slot : form.slots) {
      for (const std::string& choice : slot.all_choices()) {
        const auto value = std::ranges::find(modifiers_, choice) - modifiers_.begin() + 1;
        bits |= std::uint64_t{1} << (value % 64);
      }
    }
    return bits;
  }

  std::string form_row(const Instruction& instruction, const Form& form) {
    Rows slots;
    for (const Slot& slot : form.slots) {
      slots.push_back(slot_row(slot, form));
    }
    Rows rules;
    for (const Rule& rule : form.rules) {
      rules.push_back(rule_row(rule));
    }
    return fmt::format(R"({{Op::{}, "{}", "{}", "{}", {}, {:#x}, {}, {}, {}, {}, {}, {}, {}}})",
                       cpp_name(instruction.opcode()), instruction.name, instruction.doc,
                       form.syntax, form.name_slots, digest(form), array("Slot", slots),
                       operands(form.operands), array("Rule", rules), gate(form.gate),
                       pointer_to(form.also), pointer_to(form.retired), form.is_tolerated);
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
    for (const std::string& name : modifiers_) {
      const auto order = spec_.order_classes.find(name);
      const auto held = spec_.register_types.find(name);
      const bool is_held = held != spec_.register_types.end();
      const std::string own_type = type_named(name) ? name : "b32";
      rows.push_back(fmt::format("{{\".{}\", Order::{}, Type::{}, {}, {}, {}}}", name,
                                 order == spec_.order_classes.end() ? "any" : order->second,
                                 is_held ? held->second : own_type, is_held,
                                 contains(spec_.repeatable, name), contains(spec_.ignored, name)));
    }
    return rows;
  }

  Rows special_rows() const {
    Rows rows;
    for (const SpecialRegister& special : spec_.special_registers) {
      rows.push_back(fmt::format(R"({{"%{}", "{}", Type::{}, Type::{}, {}, {}}})", special.name,
                                 special.doc, special.type, special.narrowest,
                                 special.has_components, gate(special.gate)));
    }
    return rows;
  }

  Rows directive_rows() const {
    Rows rows;
    for (const Directive& directive : spec_.directives) {
      rows.push_back(fmt::format(R"({{".{}", {}, {}, {}, {}}})", directive.name,
                                 flags("Place", directive.places), directive.fewest_arguments,
                                 directive.most_arguments, gate(directive.gate)));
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
  Names modifiers_;
  std::string arrays_;
  std::map<std::string, std::string> array_names_;
};

}  // namespace

std::string tables_source(const Spec& spec) {
  return TableWriter(spec).source();
}

}  // namespace warpsmith::specgen
