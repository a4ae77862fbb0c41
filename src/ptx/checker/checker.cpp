#include "ptx/checker/checker.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include "ptx/checker/modifiers.hpp"
#include "ptx/checker/operands.hpp"
#include "ptx/ir/spaces.hpp"
#include "support/text.hpp"

namespace warpsmith::ptx {
namespace {

// How near the operands came to one form. The nearest form is the one to explain.
struct Fit {
  Match match;
  bool has_right_count = false;
  std::size_t fitting = 0;  // Leading operands.

  bool is_nearer_than(const Fit& other) const {
    return std::pair(has_right_count, fitting) > std::pair(other.has_right_count, other.fitting);
  }
};

Fit fit_operands(const Match& match, std::span<const OperandFacts> given) {
  const std::vector<const spec::Operand*> wanted = match.operands();
  Fit fit = {match};
  fit.has_right_count = given.size() == wanted.size() ||
                        (given.size() < wanted.size() && wanted[given.size()]->is_optional);
  while (fit.fitting < std::min(given.size(), wanted.size()) &&
         operand_fits(match, *wanted[fit.fitting], given[fit.fitting])) {
    ++fit.fitting;
  }
  return fit;
}

std::string operands_in_words(const Match& match) {
  std::vector<std::string> names;
  for (const spec::Operand* operand : match.operands()) {
    names.push_back(fmt::format("{}{}", operand->name, operand->is_optional ? " (optional)" : ""));
  }
  return names.empty()
             ? "no operands"
             : fmt::format("{} ({})", count_of(names.size(), "operand"), join(names, ", "));
}

Violation explain_operands(const InstructionFacts& facts, const Fit& fit) {
  const std::string name = spelling(facts.op, facts.modifiers);
  if (!fit.has_right_count) {
    return {"operand", fmt::format("'{}' takes {}, but got {}", name, operands_in_words(fit.match),
                                   facts.operands.size())};
  }
  const spec::Operand& wanted = *fit.match.operands()[fit.fitting];
  return {"operand", fmt::format("operand {} ({}) of '{}' must be {}, but is {}", fit.fitting + 1,
                                 wanted.name, name, describe_wanted(fit.match, wanted),
                                 describe_given(fit.match, wanted, facts.operands[fit.fitting]))};
}

bool is_open(const spec::Gate& gate, Dialect dialect) {
  return gate.admits(dialect.target) && dialect.version >= gate.version;
}

std::optional<Violation> check_special_register(std::string_view name, Dialect dialect) {
  const auto registers = spec::tables.special_registers;
  const auto found =
      std::ranges::find(registers, name.substr(0, name.find('.')), &spec::SpecialRegister::name);
  if (found == registers.end()) {
    return Violation{"operand", fmt::format("{} is not a special register", name)};
  }
  return check_gate(found->gate, name, dialect);
}

std::optional<Violation> check_gates(const InstructionFacts& facts, const Match& match,
                                     Dialect dialect) {
  const auto quoted = [&] {
    return fmt::format("'{}'", spelling(facts.op, facts.modifiers));
  };
  if (!is_open(match.form->gate, dialect)) {
    return check_gate(match.form->gate, quoted(), dialect);
  }
  for (const spec::Choice* choice : match.choices) {
    if (choice != nullptr && choice->gate != nullptr && !is_open(*choice->gate, dialect)) {
      const std::string_view text = spec::modifier(choice->mod).text;
      return check_gate(*choice->gate, fmt::format("{} in {}", text, quoted()), dialect);
    }
  }
  for (const OperandFacts& operand : facts.operands) {
    if (operand.parts[0].of == ScalarFacts::Class::special) {
      return check_special_register(operand.parts[0].special_name, dialect);
    }
  }
  return std::nullopt;
}

// The 4 of `.v4`, or with the field 'n', the 256 of `.m64n256k16`. An empty slot counts as 1.
int number_in(Mod mod, char field) {
  const std::string_view text = spec::modifier(mod).text;
  const std::size_t start = text.find_first_of("0123456789", field == 0 ? 0 : text.find(field));
  int value = 1;
  if (start != std::string_view::npos) {
    std::from_chars(text.data() + start, text.data() + text.size(), value);
  }
  return value;
}

}  // namespace

Mod Match::in_slot(int slot) const {
  const spec::Choice* choice = choices.at(static_cast<std::size_t>(slot));
  return choice == nullptr ? Mod::none : choice->mod;
}

bool Match::has(Mod mod) const {
  return std::ranges::any_of(
      choices, [&](const spec::Choice* choice) { return choice != nullptr && choice->mod == mod; });
}

std::vector<const spec::Operand*> Match::operands() const {
  std::vector<const spec::Operand*> present;
  present.reserve(form->operands.size());
  for (const spec::Operand& operand : form->operands) {
    if (operand.only_with == Mod::none || has(operand.only_with)) {
      present.push_back(&operand);
    }
  }
  return present;
}

Type Match::type_of(const spec::Operand& operand) const {
  const Type named = spec::modifier(resolve(operand.type)).type;
  // Each integer type in `Type` is followed by the one of twice its width.
  const int step = operand.accepts(spec::Accepts::doubled) ? 1 : 0;
  return static_cast<Type>(static_cast<int>(named) + step);
}

std::size_t Match::count_of(const spec::Operand& operand) const {
  const spec::Count& count = operand.count;
  const int value = count.slot < 0 ? 1 : number_in(in_slot(count.slot), count.field);
  return static_cast<std::size_t>(count.factor * value / count.divisor);
}

Space Match::space_of(const spec::Operand& operand) const {
  const Mod mod = resolve(operand.space);
  if (mod == Mod::none) {
    return Space::generic;
  }
  return space_named(spec::modifier(mod).text.substr(1)).value_or(Space::generic);
}

std::string spelling(Op op, std::span<const Mod> modifiers) {
  std::string text(spec::name_of(op));
  for (const Mod mod : modifiers) {
    text += spec::modifier(mod).text;
  }
  return text;
}

std::optional<Violation> check_gate(const spec::Gate& gate, std::string_view feature,
                                    Dialect dialect) {
  if (!gate.admits(dialect.target)) {
    return Violation{"target", fmt::format("{} needs {}, but the target is {}", feature,
                                           gate.targets_in_words, dialect.target.name())};
  }
  if (dialect.version < gate.version) {
    return Violation{
        "version", fmt::format("{} needs PTX {} or later, but the module's version is {}", feature,
                               to_string(gate.version), to_string(dialect.version))};
  }
  return std::nullopt;
}

std::variant<Match, Violation> check_instruction(const InstructionFacts& facts, Dialect dialect) {
  std::optional<Fit> nearest;
  std::optional<Violation> closed_gate;
  for (const spec::Form& form : forms_of(facts.op)) {
    const std::optional<Match> match = match_modifiers(form, facts.modifiers);
    if (!match) {
      continue;
    }
    const Fit fit = fit_operands(*match, facts.operands);
    if (fit.has_right_count && fit.fitting == facts.operands.size()) {
      std::optional<Violation> violation = check_gates(facts, *match, dialect);
      if (!violation) {
        return *match;
      }
      if (!closed_gate) {
        closed_gate = std::move(violation);
      }
    } else if (!nearest || fit.is_nearer_than(*nearest)) {
      nearest = fit;
    }
  }
  if (closed_gate) {
    return *closed_gate;
  }
  return nearest ? explain_operands(facts, *nearest) : explain_modifiers(facts.op, facts.modifiers);
}

}  // namespace warpsmith::ptx
