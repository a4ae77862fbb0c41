#include "ptx/checker/checker.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "ptx/checker/calls.hpp"
#include "ptx/checker/modifiers.hpp"
#include "ptx/checker/operands.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::ptx {
namespace {

// How closely the operands match one form. An error message describes the closest form.
struct Fit {
  Match match;
  bool has_right_count = false;
  std::size_t fitting = 0;  // How many leading operands fit.

  bool is_nearer_than(const Fit& other) const {
    return std::pair(has_right_count, fitting) > std::pair(other.has_right_count, other.fitting);
  }
};

// Bit i of `kept` says whether the i-th optional operand is present.
Fit fit_operands(const Match& match, std::span<const OperandFacts> given, unsigned kept) {
  Fit fit = {match};
  std::size_t count = 0;
  for (const spec::Operand& operand : match.form->operands) {
    const bool is_left_out = operand.is_optional && (std::exchange(kept, kept >> 1U) & 1U) == 0;
    if (!is_left_out && match.calls_for(operand)) {
      fit.match.operands.at(count++) = &operand;
    }
  }
  fit.has_right_count = given.size() == count;
  while (fit.fitting < std::min(given.size(), count) &&
         operand_fits(match, *fit.match.operands.at(fit.fitting), given[fit.fitting])) {
    ++fit.fitting;
  }
  return fit;
}

Fit best_fit(const Match& match, std::span<const OperandFacts> given) {
  const auto optional = std::ranges::count(match.form->operands, true, &spec::Operand::is_optional);
  Fit best = fit_operands(match, given, 0);
  for (unsigned kept = 1; kept < 1U << optional; ++kept) {
    const Fit fit = fit_operands(match, given, kept);
    best = fit.is_nearer_than(best) ? fit : best;
  }
  return best;
}

std::string operands_in_words(const Match& match) {
  std::vector<std::string> names;
  for (const spec::Operand& operand : match.form->operands) {
    if (match.calls_for(operand)) {
      names.push_back(fmt::format("{}{}", operand.name, operand.is_optional ? " (optional)" : ""));
    }
  }
  return names.empty()
             ? "no operands"
             : fmt::format("{} ({})", count_of(names.size(), "operand"), join(names, ", "));
}

std::string quoted(const InstructionFacts& facts) {
  return fmt::format("'{}'", spelling(facts.op, facts.modifiers));
}

Violation explain_operands(const InstructionFacts& facts, const Fit& fit) {
  if (!fit.has_right_count) {
    return {FindingKind::operand, fmt::format("{} takes {}, but got {}", quoted(facts),
                                              operands_in_words(fit.match), facts.operands.size())};
  }
  const spec::Operand& wanted = *fit.match.operands.at(fit.fitting);
  return {.kind = FindingKind::operand,
          .message = fmt::format("operand {} ({}) of {} must be {}, but is {}", fit.fitting + 1,
                                 wanted.name, quoted(facts), describe_wanted(fit.match, wanted),
                                 describe_given(fit.match, wanted, facts.operands[fit.fitting])),
          .operand = fit.fitting};
}

std::optional<Violation> check_special_registers(const InstructionFacts& facts, Dialect dialect) {
  for (const OperandFacts& operand : facts.operands) {
    for (const ScalarFacts& part : operand.parts) {
      if (part.of != ScalarFacts::Class::special) {
        continue;
      }
      if (auto violation =
              check_gate(spec::find_special_register(part.name)->gate, part.name, dialect)) {
        return violation;
      }
    }
  }
  return std::nullopt;
}

std::optional<Violation> check_gates(const InstructionFacts& facts, const Match& match,
                                     Dialect dialect) {
  const spec::Form& form = *match.form;
  if (!dialect.has(form.gate) && (form.also == nullptr || !dialect.has(*form.also))) {
    return check_gate(form.gate, quoted(facts), dialect);
  }
  if (form.retired != nullptr && dialect.has(*form.retired)) {
    return Violation{FindingKind::version,
                     fmt::format("{} was removed in PTX {} for {}", quoted(facts),
                                 to_string(form.retired->version), form.retired->targets_in_words),
                     accepted_forms(facts.op, facts.modifiers, &form)};
  }
  for (const spec::Choice* choice : match.choices) {
    if (choice != nullptr && choice->gate != nullptr && !dialect.has(*choice->gate)) {
      const std::string_view text = spec::modifier(choice->mod).text;
      return check_gate(*choice->gate, fmt::format("{} in {}", text, quoted(facts)), dialect);
    }
  }
  for (const spec::Rule& rule : form.rules) {
    if (rule.verb == spec::Verb::gate && !dialect.has(rule.gate) && applies(rule, match)) {
      return check_gate(rule.gate, quoted(facts), dialect);
    }
  }
  return check_special_registers(facts, dialect);
}

// Searches for a matching form. If all fail, it explains the one that got furthest.
class Search {
 public:
  Search(const InstructionFacts& facts, Dialect dialect, Rigor rigor)
      : facts_(facts), dialect_(dialect), rigor_(rigor) {}

  std::optional<Match> find() {
    std::uint64_t digest = 0;
    for (const Mod mod : facts_.modifiers) {
      digest |= std::uint64_t{1} << (static_cast<unsigned>(mod) % 64);
    }
    for (const spec::Form& form : spec::forms_of(facts_.op)) {
      if ((digest & ~form.digest) != 0) {
        continue;
      }
      const std::optional<Match> match = match_modifiers(form, facts_.modifiers, rigor_);
      if (std::optional<Match> complete = match ? complete_match(*match) : std::nullopt) {
        return complete;
      }
    }
    return std::nullopt;
  }

  bool knows_modifiers() const { return late_violation_ || nearest_; }

  Violation explain() const {
    if (late_violation_) {
      return *late_violation_;
    }
    if (nearest_) {
      return explain_operands(facts_, *nearest_);
    }
    return rule_breaker_ ? explain_rule(*rule_breaker_, quoted(facts_))
                         : explain_modifiers(facts_.op, facts_.modifiers);
  }

 private:
  std::optional<Match> complete_match(const Match& match) {
    if (broken_rule(match) != nullptr) {
      rule_breaker_ = rule_breaker_.value_or(match);
      return std::nullopt;
    }
    const Fit fit = best_fit(match, facts_.operands);
    if (!fit.has_right_count || fit.fitting < facts_.operands.size()) {
      nearest_ = !nearest_ || fit.is_nearer_than(*nearest_) ? fit : nearest_;
      return std::nullopt;
    }
    std::optional<Violation> violation = check_gates(facts_, fit.match, dialect_);
    if (!violation) {
      violation = check_calling_convention(facts_, fit.match);
    }
    if (!violation) {
      return fit.match;
    }
    if (!late_violation_) {
      late_violation_ = std::move(violation);
    }
    return std::nullopt;
  }

  const InstructionFacts& facts_;
  Dialect dialect_;
  Rigor rigor_;
  std::optional<Match> rule_breaker_;
  std::optional<Fit> nearest_;
  std::optional<Violation> late_violation_;
};

// ptxas ignores a few modifiers, except on the instructions that they belong to.
std::optional<Match> find_without_ignored(InstructionFacts facts, Dialect dialect, Rigor rigor) {
  std::vector<Mod> kept;
  std::vector<Mod> ignored;
  for (const Mod mod : facts.modifiers) {
    (spec::modifier(mod).is_ignored_elsewhere ? ignored : kept).push_back(mod);
  }
  const auto first_ignored = std::ranges::mismatch(facts.modifiers, kept).in2 - kept.begin();
  facts.modifiers = kept;
  const std::optional<Match> match =
      ignored.empty() ? std::nullopt : Search(facts, dialect, rigor).find();
  if (!match || first_ignored < std::ranges::count(match->form->name, '.')) {
    return std::nullopt;
  }
  for (const spec::Form& form : spec::forms_of(facts.op)) {
    const auto is_offered = [&](Mod mod) {
      return offers(form, mod);
    };
    if (form.name == match->form->name && std::ranges::any_of(ignored, is_offered)) {
      return std::nullopt;
    }
  }
  return match;
}

}  // namespace

std::string spelling(Op op, std::span<const Mod> modifiers) {
  std::string text(spec::name_of(op));
  for (const Mod mod : modifiers) {
    text += spec::modifier(mod).text;
  }
  return text;
}

std::optional<Violation> check_gate(const spec::Gate& gate, std::string_view feature,
                                    Dialect dialect) {
  if (!dialect.has_target_for(gate)) {
    return Violation{FindingKind::target,
                     fmt::format("{} needs {}, but the target is {}", feature,
                                 gate.targets_in_words, dialect.target.name())};
  }
  if (dialect.version < gate.version) {
    return Violation{FindingKind::version,
                     fmt::format("{} needs PTX {} or later, but the module's version is {}",
                                 feature, to_string(gate.version), to_string(dialect.version))};
  }
  return std::nullopt;
}

Verdict check_instruction(const InstructionFacts& facts, Dialect dialect) {
  Search strict(facts, dialect, Rigor::manual);
  if (const std::optional<Match> match = strict.find()) {
    return {match, std::nullopt};
  }
  const Rigor rigor = dialect.version <= Version{9, 0} ? Rigor::old_ptxas : Rigor::ptxas;
  Search lenient(facts, dialect, rigor);
  std::optional<Match> tolerated = lenient.find();
  if (!tolerated) {
    tolerated = find_without_ignored(facts, dialect, rigor);
  }
  // An error must name what ptxas rejects, not a tolerated mistake in the same instruction.
  const bool is_lenient_clearer = !tolerated && lenient.knows_modifiers();
  return {tolerated, is_lenient_clearer ? lenient.explain() : strict.explain()};
}

}  // namespace warpsmith::ptx
