// Instructions that the spec calls valid.
#include <algorithm>

#include <fmt/core.h>

#include "ptx/checker/modifiers.hpp"
#include "support/affixes.hpp"
#include "support/bits.hpp"
#include "sweep/sweep.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::sweep {
namespace {

using ptx::Match;
using ptx::spec::Accepts;

// By `Type`.
constexpr std::array<std::string_view, type_count> stems = {
    "%p", "%b",  "%rs", "%r",  "%rd", "%q",  "%b", "%us", "%u",  "%ud",
    "%b", "%ss", "%s",  "%sd", "%h",  "%rs", "%f", "%fd", "%hh", "%r"};

// The template cannot be written for a dialect older than this, and ptxas has retired sm_101.
bool is_usable(Target target) {
  return target.sm() >= 53 && target.sm() != 101;
}

class OperandWriter {
 public:
  OperandWriter(const Match& match, const ptx::spec::Operand& wanted, Dice& dice)
      : match_(match), wanted_(wanted), dice_(dice), type_(match.type_of(wanted)) {}

  std::string write() {
    if (wanted_.accepts(Accepts::address)) {
      return fmt::format("[{}]", base());
    }
    if (wanted_.accepts(Accepts::tensor)) {
      const std::string map = base();
      const std::string middle = fields();
      return fmt::format("[{}, {}{}{}]", map, middle, middle.empty() ? "" : ", ", vector());
    }
    if (wanted_.accepts(Accepts::fields)) {
      return fmt::format("[{}]", fields());
    }
    if (wanted_.accepts(Accepts::texture | Accepts::surface)) {
      const bool has_layer = match_.first_of(std::array{ptx::Mod::a1d, ptx::Mod::a2d,
                                                        ptx::Mod::acube}) != ptx::Mod::none;
      type_ = has_layer ? b32 : type_;
      return fmt::format("[{}, {}]", base(), vector());
    }
    if (wanted_.accepts(Accepts::pair) && (!wanted_.accepts(Accepts::reg) || dice_.one_in(3))) {
      return registers() + "|%p3";
    }
    const bool has_literals =
        wanted_.accepts(Accepts::integer | Accepts::power_of_two) || !wanted_.ranges.empty();
    if (has_literals && (!wanted_.accepts(Accepts::reg) || dice_.one_in(2))) {
      return literal();
    }
    if (wanted_.accepts(Accepts::reg)) {
      return registers() + selector();
    }
    return name();
  }

 private:
  std::string fields() {
    std::vector<std::string> written;
    for (const ptx::spec::Operand& field : wanted_.fields()) {
      if (match_.calls_for(field)) {
        written.push_back(OperandWriter(match_, field, dice_).write());
      }
    }
    return join(written, ", ");
  }

  std::string name() const {
    if (wanted_.accepts(Accepts::label | Accepts::labels)) {
      return wanted_.accepts(Accepts::label) ? "L0" : "targets";
    }
    if (wanted_.accepts(Accepts::function | Accepts::callees)) {
      return wanted_.accepts(Accepts::function) ? "fn0" : "proto";
    }
    return wanted_.accepts(Accepts::list) ? "()" : "_";
  }

  std::string base() {
    if (wanted_.accepts(Accepts::texref | Accepts::texture) && dice_.one_in(2)) {
      return "tex0";
    }
    if (wanted_.accepts(Accepts::surfref | Accepts::surface) && dice_.one_in(2)) {
      return "surf0";
    }
    // ptxas 13.5 trips over its own expansion of tensormap.query with a 32-bit address.
    const bool is_narrow = match_.space_of(wanted_) == Space::shared &&
                           match_.form->name != "tensormap.query" && dice_.one_in(2);
    return is_narrow || wanted_.accepts(Accepts::tmem) ? "%r1" : "%rd1";
  }

  std::string literal() {
    if (wanted_.ranges.empty()) {
      return "4";
    }
    const ptx::spec::ValueRange range = dice_.pick(wanted_.ranges);
    return std::to_string(dice_.one_in(2) ? range.first : range.last);
  }

  std::string selector() {
    if (!wanted_.accepts(Accepts::selected) || dice_.one_in(3)) {
      return "";
    }
    std::string_view pattern = dice_.pick(split(wanted_.selectors, '|'));
    std::string text = ".";
    while (!pattern.empty()) {
      const std::string_view part =
          pattern.substr(0, pattern[0] == '[' ? pattern.find(']') + 1 : 1);
      text += part.size() == 1 ? part[0] : part[dice_.one_in(2) ? 1 : part.size() - 2];
      pattern.remove_prefix(part.size());
    }
    return text;
  }

  // The template has few registers of the typed kinds.
  std::string_view stem(std::size_t count) {
    // ptxas 13.0 trips over its own expansion of st.bulk with a .b32 size.
    const bool takes_bits =
        type_ != pred && match_.form->name != "st.bulk" && (count > 8 || dice_.one_in(2));
    return stems.at(static_cast<std::size_t>(takes_bits ? bits_type(size_of(type_)) : type_));
  }

  std::string vector() {
    const std::size_t count = match_.count_of(wanted_);
    const std::string_view kind = stem(count);
    std::vector<std::string> parts;
    parts.reserve(count);
    for (std::size_t i = 0; i < count; ++i) {
      parts.push_back(fmt::format("{}{}", kind, i));
    }
    return fmt::format("{{{}}}", join(parts, ", "));
  }

  std::string registers() {
    const int slot = wanted_.count.slot;
    if (wanted_.accepts(Accepts::vector) && (slot < 0 || match_.in_slot(slot) != ptx::Mod::none)) {
      return vector();
    }
    return fmt::format("{}{}", stem(1), wanted_.direction == ptx::spec::Direction::in ? 1 : 0);
  }

  const Match& match_;
  const ptx::spec::Operand& wanted_;
  Dice& dice_;
  Type type_;
};

const ptx::spec::Choice* random_choice(const ptx::spec::Slot& slot, ptx::Rigor rigor, Dice& dice) {
  const ptx::spec::Choice& choice = slot.choices[dice.below(slot.choices.size())];
  const bool is_wanted = !choice.is_tolerated || (rigor == ptx::Rigor::ptxas && dice.one_in(4));
  if (slot.is_optional) {
    return is_wanted && dice.one_in(2) ? &choice : nullptr;
  }
  return is_wanted ? &choice : slot.choices.data();
}

std::vector<Target> targets_of(const ptx::spec::Gate& gate) {
  std::vector<Target> targets;
  for (const Target target : Target::all(GpuVendor::nvidia)) {
    if (is_usable(target) && gate.admits(target)) {
      targets.push_back(target);
    }
  }
  return targets;
}

// Few dialects make few runs of ptxas.
ptx::Dialect random_dialect(const Match& match, Dice& dice) {
  const std::vector<Target> targets = targets_of(combined_gate(match));
  if (targets.empty() || match.form->retired != nullptr || dice.one_in(4)) {
    return oldest_dialect(match);
  }
  // ptxas 13.0 knows no version after 9.0, and accepts a little that later releases refuse.
  const Target target = dice.pick(targets);
  const ptx::Version least =
      std::max({combined_gate(match).version, target.first_version(), ptx::Version{9, 0}});
  return {target, dice.one_in(2) ? least : ptx::spec::tables.versions.back()};
}

}  // namespace

Match random_match(const ptx::spec::Form& form, ptx::Rigor rigor, Dice& dice) {
  Match match = {&form, rigor};
  constexpr int most_tries = 1000;
  for (int i = 0; i == 0 || (i < most_tries && ptx::broken_rule(match) != nullptr); ++i) {
    for (std::size_t slot = 0; slot < form.slots.size(); ++slot) {
      match.choices.at(slot) = random_choice(form.slots[slot], rigor, dice);
    }
  }
  return match;
}

ptx::spec::Gate combined_gate(const Match& match) {
  ptx::spec::Gate gate = match.form->gate;
  const auto narrow = [&](const ptx::spec::Gate& other) {
    gate.version = std::max(gate.version, other.version);
    gate.targets &= other.targets;
  };
  for (const ptx::spec::Choice* choice : match.choices) {
    if (choice != nullptr && choice->gate != nullptr) {
      narrow(*choice->gate);
    }
  }
  for (const ptx::spec::Rule& rule : match.form->rules) {
    if (ptx::applies(rule, match)) {
      narrow(rule.gate);
    }
  }
  return gate;
}

ptx::Dialect oldest_dialect(const Match& match) {
  const ptx::spec::Gate gate = combined_gate(match);
  const std::vector<Target> targets = targets_of(gate);
  const Target target = targets.empty() ? Target("sm_100a") : targets.front();
  return {target, std::max({gate.version, target.first_version(), ptx::Version{6, 0}})};
}

Line example(const Match& match, ptx::Dialect dialect, Dice& dice) {
  const ptx::spec::Form& form = *match.form;
  Line line = {.dialect = dialect,
               .opcode = std::string(ptx::spec::name_of(form.op)),
               .origin = std::string(form.name)};
  for (const ptx::spec::Choice* choice : match.choices) {
    if (choice != nullptr) {
      line.modifiers.emplace_back(ptx::spec::modifier(choice->mod).text);
    }
  }
  for (const ptx::spec::Operand& wanted : form.operands) {
    if (match.calls_for(wanted) && (!wanted.is_optional || dice.one_in(2))) {
      line.operands.push_back(OperandWriter(match, wanted, dice).write());
    }
  }
  return line;
}

Line example(const ptx::spec::Form& form, Dice& dice) {
  const Match match = random_match(form, ptx::Rigor::ptxas, dice);
  return example(match, random_dialect(match, dice), dice);
}

std::string Line::text() const {
  const std::string statement =
      fmt::format("{}{} {};", opcode, join(modifiers, ""), join(operands, ", "));
  const bool uses_b128 = statement.find("%q") != std::string::npos;
  return uses_b128 ? fmt::format("{{ .reg .b128 %q<9>; {} }}", statement) : statement;
}

std::vector<Line> sample(std::uint32_t seed, int rounds, std::string_view opcode) {
  constexpr int near_misses = 3;
  Dice dice(seed);
  std::vector<Line> lines;
  for (int round = 0; round < rounds; ++round) {
    for (const ptx::spec::Form& form : ptx::spec::tables.forms) {
      if (!opcode.empty() && ptx::spec::name_of(form.op) != opcode) {
        continue;
      }
      lines.push_back(example(form, dice));
      for (int i = 0; i < near_misses; ++i) {
        lines.push_back(near_miss(example(form, dice), dice));
      }
    }
  }
  return lines;
}

}  // namespace warpsmith::sweep
