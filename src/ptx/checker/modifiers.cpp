#include "ptx/checker/modifiers.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "warpsmith/support/text.hpp"

namespace warpsmith::ptx {
namespace {

// How well one form matches a list of modifiers.
struct Attempt {
  const spec::Form* form;
  std::optional<Mod> first_stray;
  const spec::Slot* first_missing = nullptr;
  std::size_t faults = 0;
};

// Puts modifiers into the slots of a form, one after the other.
class Placement {
 public:
  Placement(const spec::Form& form, Rigor rigor) : match_{&form, rigor} {}

  bool is_in_name() const { return next_in_name_ < match_.form->name_slots; }
  const Match& match() const { return match_; }

  bool place(Mod mod) {
    const spec::Form& form = *match_.form;
    while (is_in_name()) {
      const std::size_t slot = next_in_name_++;
      if (fill(slot, mod) || !form.slots[slot].is_optional) {
        return match_.choices.at(slot) != nullptr;
      }
    }
    const spec::Modifier& modifier = spec::modifier(mod);
    std::size_t& floor = last_slot_of_class_.at(static_cast<std::size_t>(modifier.order));
    for (std::size_t slot = std::max(floor, form.name_slots); slot < form.slots.size(); ++slot) {
      if (match_.choices.at(slot) == nullptr && fill(slot, mod)) {
        floor = modifier.order == spec::Order::any ? 0 : slot;
        return true;
      }
    }
    return is_lenient() && modifier.is_repeat_tolerated && match_.first_of({&mod, 1}) == mod;
  }

  bool lacks(std::size_t index) const {
    const spec::Slot& slot = match_.form->slots[index];
    return match_.choices.at(index) == nullptr && !slot.is_optional &&
           !(slot.is_absence_tolerated && is_lenient());
  }

 private:
  bool is_lenient() const { return match_.rigor != Rigor::manual; }

  bool fill(std::size_t slot, Mod mod) {
    const auto choices = match_.form->slots[slot].choices;
    const auto found = std::ranges::find(choices, mod, &spec::Choice::mod);
    if (found == choices.end() || (found->is_tolerated && !is_lenient())) {
      return false;
    }
    match_.choices.at(slot) = &*found;
    return true;
  }

  Match match_;
  std::size_t next_in_name_ = 0;
  std::array<std::size_t, spec::order_count> last_slot_of_class_ = {};
};

Attempt attempt(const spec::Form& form, spec::Modifiers modifiers) {
  Attempt result = {&form, {}};
  Placement placement(form, Rigor::manual);
  for (const Mod mod : modifiers) {
    // A missing part of the name, such as the `.lo` that `mul.u32` lacks, is counted below.
    const bool may_skip = placement.is_in_name();
    if (!placement.place(mod) && !(may_skip && placement.place(mod))) {
      result.first_stray = result.first_stray.value_or(mod);
      result.faults += may_skip ? 3 : 1;  // A wrong name suggests a different instruction.
    }
  }
  for (std::size_t slot = form.slots.size(); slot-- > 0;) {
    if (placement.lacks(slot)) {
      result.first_missing = &form.slots[slot];
      ++result.faults;
    }
  }
  return result;
}

// Returns the attempts with the closest first.
std::vector<Attempt> attempts(Op op, spec::Modifiers modifiers, const spec::Form* except) {
  std::vector<Attempt> all;
  for (const spec::Form& form : spec::forms_of(op)) {
    if (!form.is_tolerated && &form != except) {
      all.push_back(attempt(form, modifiers));
    }
  }
  std::ranges::stable_sort(all, {}, &Attempt::faults);
  return all;
}

std::string choices_in_words(const spec::Slot& slot) {
  std::vector<std::string> words;
  for (const std::string_view choice : split(slot.notation, '|')) {
    words.push_back(fmt::format(".{}", choice));
  }
  return one_of(words);
}

std::string fault_in_words(const Attempt& nearest) {
  if (!nearest.first_stray) {
    return fmt::format("it needs {}", choices_in_words(*nearest.first_missing));
  }
  const std::string_view stray = spec::modifier(*nearest.first_stray).text;
  if (nearest.first_missing == nullptr) {
    return fmt::format("{} does not go with the other modifiers", stray);
  }
  return fmt::format("{} is not allowed here; expected {}", stray,
                     choices_in_words(*nearest.first_missing));
}

}  // namespace

std::optional<Match> match_modifiers(const spec::Form& form, spec::Modifiers modifiers,
                                     Rigor rigor) {
  if (form.is_tolerated && rigor == Rigor::manual) {
    return std::nullopt;
  }
  Placement placement(form, rigor);
  if (!std::ranges::all_of(modifiers, [&](Mod mod) { return placement.place(mod); })) {
    return std::nullopt;
  }
  for (std::size_t slot = 0; slot < form.slots.size(); ++slot) {
    if (placement.lacks(slot)) {
      return std::nullopt;
    }
  }
  return placement.match();
}

bool offers(const spec::Form& form, Mod mod) {
  return std::ranges::any_of(form.slots, [&](const spec::Slot& slot) {
    const auto found = std::ranges::find(slot.choices, mod, &spec::Choice::mod);
    return found != slot.choices.end() && !found->is_tolerated;
  });
}

bool applies(const spec::Rule& rule, const Match& match) {
  return std::ranges::all_of(
      rule.when, [&](spec::Modifiers list) { return match.first_of(list) != Mod::none; });
}

const spec::Rule* broken_rule(const Match& match) {
  for (const spec::Rule& rule : match.form->rules) {
    const bool is_waived = rule.is_breach_tolerated && match.rigor != Rigor::manual;
    if (rule.verb == spec::Verb::gate || is_waived || !applies(rule, match)) {
      continue;
    }
    if ((match.first_of(rule.others) == Mod::none) == (rule.verb == spec::Verb::needs)) {
      return &rule;
    }
  }
  return nullptr;
}

Violation explain_rule(const Match& match, std::string_view instruction) {
  const spec::Rule& rule = *broken_rule(match);
  std::vector<std::string> subjects;
  for (const spec::Modifiers list : rule.when) {
    subjects.emplace_back(spec::modifier(match.first_of(list)).text);
  }
  std::vector<std::string> needed;
  for (const Mod mod : rule.others) {
    needed.emplace_back(spec::modifier(mod).text);
  }
  const std::string fault =
      rule.verb == spec::Verb::needs
          ? "needs " + one_of(needed)
          : fmt::format("does not go with {}", spec::modifier(match.first_of(rule.others)).text);
  return {FindingKind::modifier,
          fmt::format("in {}, {} {}", instruction, join(subjects, " with "), fault)};
}

std::vector<std::string> sets_in_words(const spec::Form& form) {
  std::vector<std::string> sets;
  for (const spec::Slot& slot : form.slots) {
    const std::string text = fmt::format("${} = {}", slot.name, slot.notation);
    const bool is_named =
        !slot.name.empty() && slot.notation.find_first_of("|{") != std::string_view::npos;
    if (is_named && !contains(sets, text)) {
      sets.push_back(text);
    }
  }
  return sets;
}

std::vector<std::string> accepted_forms(Op op, spec::Modifiers modifiers,
                                        const spec::Form* except) {
  constexpr std::size_t most_notes = 4;
  const std::vector<Attempt> all = attempts(op, modifiers, except);
  std::vector<std::string> notes;
  for (const Attempt& near : all) {
    std::vector<std::string> parts = sets_in_words(*near.form);
    parts.insert(parts.begin(), fmt::format("accepted: {}", near.form->syntax));
    const std::string note = join(parts, ", ");
    if (!contains(notes, note) && near.faults <= all[0].faults + 1 && notes.size() < most_notes) {
      notes.push_back(note);
    }
  }
  return notes;
}

Violation explain_modifiers(Op op, spec::Modifiers modifiers) {
  return {FindingKind::modifier,
          fmt::format("'{}' is not an instruction: {}", spelling(op, modifiers),
                      fault_in_words(attempts(op, modifiers, nullptr).front())),
          accepted_forms(op, modifiers)};
}

}  // namespace warpsmith::ptx
