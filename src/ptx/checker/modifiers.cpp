#include "ptx/checker/modifiers.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "support/text.hpp"

namespace warpsmith::ptx {
namespace {

// The best that one form can do with a list of modifiers.
struct Attempt {
  Match match;
  std::optional<Mod> first_stray;
  const spec::Slot* first_missing = nullptr;
  std::size_t faults = 0;
};

bool place(Match& match, Mod mod, std::size_t& slot, std::size_t end) {
  for (; slot < end; ++slot) {
    const auto choices = match.form->slots[slot].choices;
    const auto found = std::ranges::find(choices, mod, &spec::Choice::mod);
    if (found != choices.end() && match.choices.at(slot) == nullptr) {
      match.choices.at(slot) = &*found;
      return true;
    }
  }
  return false;
}

Attempt attempt(const spec::Form& form, std::span<const Mod> modifiers) {
  Attempt result = {.match = {&form}, .first_stray = {}};
  std::array<std::size_t, 3> last_slot_of_class = {};
  for (std::size_t i = 0; i < modifiers.size(); ++i) {
    const spec::Order order = spec::modifier(modifiers[i]).order;
    std::size_t& floor = last_slot_of_class.at(static_cast<std::size_t>(order));
    const bool is_in_name = i < form.name_slots;
    std::size_t slot = is_in_name ? i : std::max(floor, form.name_slots);
    if (!place(result.match, modifiers[i], slot, is_in_name ? i + 1 : form.slots.size())) {
      result.first_stray = result.first_stray.value_or(modifiers[i]);
      result.faults += is_in_name ? 3 : 1;  // Another instruction's form is the worst guess.
    } else if (order != spec::Order::any) {
      floor = slot;
    }
  }
  for (std::size_t slot = form.slots.size(); slot-- > 0;) {
    if (result.match.choices.at(slot) == nullptr && !form.slots[slot].is_optional) {
      result.first_missing = &form.slots[slot];
      ++result.faults;
    }
  }
  return result;
}

std::string choices_in_words(const spec::Slot& slot) {
  std::vector<std::string> words;
  for (const std::string_view choice : split(slot.notation, '|')) {
    words.push_back(fmt::format(".{}", choice));
  }
  return one_of(words);
}

std::string form_in_words(const spec::Form& form) {
  std::string text = fmt::format("accepted: {}", form.syntax);
  for (const spec::Slot& slot : form.slots) {
    if (!slot.name.empty()) {
      text += fmt::format(", ${} = {}", slot.name, slot.notation);
    }
  }
  return text;
}

std::string fault_in_words(const Attempt& nearest) {
  if (!nearest.first_stray) {
    return fmt::format("it needs {}", choices_in_words(*nearest.first_missing));
  }
  const std::string_view stray = spec::modifier(*nearest.first_stray).text;
  if (nearest.first_missing == nullptr) {
    return fmt::format("{} does not go with the other modifiers", stray);
  }
  return fmt::format("{} does not fit, where {} would", stray,
                     choices_in_words(*nearest.first_missing));
}

}  // namespace

std::span<const spec::Form> forms_of(Op op) {
  return std::ranges::equal_range(spec::tables.forms, op, {}, &spec::Form::op);
}

std::optional<Match> match_modifiers(const spec::Form& form, std::span<const Mod> modifiers) {
  const Attempt result = attempt(form, modifiers);
  return result.faults == 0 ? std::optional(result.match) : std::nullopt;
}

Violation explain_modifiers(Op op, std::span<const Mod> modifiers) {
  std::vector<Attempt> attempts;
  for (const spec::Form& form : forms_of(op)) {
    attempts.push_back(attempt(form, modifiers));
  }
  std::ranges::stable_sort(attempts, {}, &Attempt::faults);
  Violation violation = {"modifier", fmt::format("'{}' is not an instruction: {}",
                                                 spelling(op, modifiers), fault_in_words(attempts[0]))};
  constexpr std::size_t most_notes = 4;
  for (const Attempt& near : attempts) {
    const std::string note = form_in_words(*near.match.form);
    const bool is_new = std::ranges::find(violation.notes, note) == violation.notes.end();
    if (is_new && near.faults <= attempts[0].faults + 1 && violation.notes.size() < most_notes) {
      violation.notes.push_back(note);
    }
  }
  return violation;
}

}  // namespace warpsmith::ptx
