#include "warpsmith/ptx/describe.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "ptx/checker/modifiers.hpp"
#include "support/syntax/cpp_names.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::ptx {
namespace {

using spec::Accepts;
using Words = std::vector<std::string>;

// A feature of the oldest target is available on every target.
std::string gate_in_words(const spec::Gate& gate) {
  return fmt::format("PTX {}, {}", to_string(gate.version),
                     (gate.targets & 1U) != 0 ? "any target" : gate.targets_in_words);
}

std::string modifiers_in_words(spec::Modifiers modifiers) {
  Words words;
  for (const Mod mod : modifiers) {
    words.emplace_back(spec::modifier(mod).text);
  }
  return one_of(words);
}

std::string rule_in_words(const spec::Rule& rule) {
  Words subjects;
  for (const spec::Modifiers list : rule.when) {
    subjects.push_back(modifiers_in_words(list));
  }
  const std::string subject = join(subjects, ", with ");
  if (rule.verb == spec::Verb::gate) {
    return fmt::format("{}: {}", subject, gate_in_words(rule.gate));
  }
  return fmt::format("{} {} {}", subject,
                     rule.verb == spec::Verb::needs ? "needs" : "does not go with",
                     modifiers_in_words(rule.others));
}

// Lists only the gates that are stricter than the form's own.
Words modifier_gates(const spec::Form& form) {
  std::map<std::string, std::vector<Mod>> by_gate;
  for (const spec::Slot& slot : form.slots) {
    for (const spec::Choice& choice : slot.choices) {
      const spec::Gate* gate = choice.is_tolerated ? nullptr : choice.gate;
      if (gate != nullptr &&
          (gate->version > form.gate.version || (form.gate.targets & ~gate->targets) != 0)) {
        by_gate[gate_in_words(*gate)].push_back(choice.mod);
      }
    }
  }
  Words lines;
  for (const auto& [gate, modifiers] : by_gate) {
    lines.push_back(fmt::format("{}: {}", modifiers_in_words(modifiers), gate));
  }
  return lines;
}

std::string cpp_operand(const spec::Operand& operand) {
  if (operand.accepts(Accepts::address)) {
    return fmt::format("mem({})", operand.name);
  }
  if (operand.accepts(Accepts::tensor | Accepts::texture | Accepts::surface)) {
    return fmt::format("ptx::tensor({}, {{x, ...}})", operand.name);
  }
  if (operand.accepts(Accepts::list)) {
    return fmt::format("ptx::list({{{}...}})", operand.name);
  }
  const bool needs_pair = operand.accepts(Accepts::pair) && !operand.accepts(Accepts::reg);
  return needs_pair ? fmt::format("ptx::pair({}, p)", operand.name) : std::string(operand.name);
}

// Picks the first choice for each required slot, and then varies one slot if that breaks a rule.
Match plainest(const spec::Form& form) {
  Match match = {&form};
  for (std::size_t i = 0; i < form.slots.size(); ++i) {
    match.choices.at(i) = form.slots[i].is_optional ? nullptr : form.slots[i].choices.data();
  }
  for (std::size_t i = 0; i < form.slots.size() && broken_rule(match) != nullptr; ++i) {
    for (const spec::Choice& choice : form.slots[i].choices) {
      Match varied = match;
      varied.choices.at(i) = &choice;
      if (!choice.is_tolerated && broken_rule(varied) == nullptr) {
        return varied;
      }
    }
  }
  return match;
}

std::string cpp_example(const Match& match) {
  if (has_bracketed_fields(match)) {
    return "none, because the builder cannot write an operand with fields";
  }
  Words operands;
  for (const spec::Operand& operand : match.form->operands) {
    if (match.calls_for(operand) && !operand.is_optional) {
      operands.push_back(cpp_operand(operand));
    }
  }
  return fmt::format("k << {}({});", cpp_spelling(match), join(operands, ", "));
}

std::string operand_in_words(const spec::Operand& operand) {
  constexpr std::array directions = {"", "out ", "inout "};
  return fmt::format("{}{}{}: {}", directions.at(static_cast<std::size_t>(operand.direction)),
                     operand.name, operand.is_optional ? " (optional)" : "", operand.notation);
}

std::string describe_form(const Match& example) {
  const spec::Form& form = *example.form;
  Words lines = sets_in_words(form);
  for (const spec::Operand& operand : form.operands) {
    lines.push_back(operand_in_words(operand));
    for (const spec::Operand& field : operand.fields()) {
      lines.push_back("  " + operand_in_words(field));
    }
  }
  lines.push_back(gate_in_words(form.gate) +
                  (form.also != nullptr ? "; or " + gate_in_words(*form.also) : "") +
                  (form.retired != nullptr ? "; gone from " + gate_in_words(*form.retired) : ""));
  std::ranges::copy(modifier_gates(form), std::back_inserter(lines));
  std::ranges::transform(form.rules, std::back_inserter(lines), rule_in_words);
  lines.push_back("C++: " + cpp_example(example));
  return fmt::format("\n  {}\n      {}\n", form.syntax, join(lines, "\n      "));
}

std::vector<Match> forms_named(std::string_view name) {
  const std::vector<std::string_view> words = split(name, '.');
  std::vector<Mod> modifiers;
  for (const std::string_view word : std::span(words).subspan(1)) {
    modifiers.push_back(spec::find_modifier(fmt::format(".{}", word)).value_or(Mod::none));
  }
  const std::optional<Op> op = spec::find_opcode(words[0]);
  std::vector<Match> found;
  for (const spec::Form& form : op ? spec::forms_of(*op) : std::span<const spec::Form>()) {
    if (!form.is_tolerated &&
        std::ranges::all_of(modifiers, [&](Mod mod) { return offers(form, mod); })) {
      found.push_back(match_modifiers(form, modifiers, Rigor::manual).value_or(plainest(form)));
    }
  }
  return found;
}

std::string describe_special(const spec::SpecialRegister& special) {
  return fmt::format("{}: {}\n\n  {}{}\n      {}\n      C++: ptx::{}{}\n", special.name,
                     special.doc, to_string(special.type),
                     special.has_components ? ", with .x, .y and .z" : "",
                     gate_in_words(special.gate), cpp_name(special.name.substr(1)),
                     special.has_components ? ".x" : "");
}

}  // namespace

std::string describe(std::string_view name) {
  std::string text;
  std::string_view doc;
  for (const Match& match : forms_named(name)) {
    if (std::exchange(doc, match.form->doc) != match.form->doc) {
      text += fmt::format("{}{}: {}\n", text.empty() ? "" : "\n", match.form->name, doc);
    }
    text += describe_form(match);
  }
  if (!text.empty()) {
    return text;
  }
  const std::string special_name =
      fmt::format("{}{}", name.starts_with('%') ? "" : "%", name.substr(0, name.find('.')));
  if (const spec::SpecialRegister* special = spec::find_special_register(special_name)) {
    return describe_special(*special);
  }
  Words known;
  for (const spec::Form& form : spec::tables.forms) {
    known.emplace_back(form.name);
  }
  for (const spec::SpecialRegister& special : spec::tables.special_registers) {
    known.emplace_back(special.name);
  }
  throw Error(FindingKind::opcode, fmt::format("'{}' is not an instruction or a special register{}",
                                               name, suggestion(name, known)));
}

std::string describe_all() {
  std::map<std::string_view, std::string_view> docs;
  for (const spec::Form& form : spec::tables.forms) {
    docs.emplace(form.name, form.doc);
  }
  std::string text;
  for (const auto& [name, doc] : docs) {
    text += fmt::format("{:<36} {}\n", name, doc);
  }
  for (const spec::SpecialRegister& special : spec::tables.special_registers) {
    text += fmt::format("{:<36} {}\n", special.name, special.doc);
  }
  return text;
}

}  // namespace warpsmith::ptx
