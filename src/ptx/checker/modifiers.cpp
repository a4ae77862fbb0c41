#include "ptx/checker/modifiers.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "support/text.hpp"

namespace warpsmith::ptx {
namespace {

// The best that one form can do with a list of modifiers.
struct Attempt {
  const spec::Form* form;
  std::optional<Mod> first_stray;
  const spec::Slot* first_missing = nullptr;
  std::size_t faults = 0;
};

// Puts modifiers into the slots of a form, one after the other.
class Placement {
 public:
  explicit Placement(const spec::Form& form) : match_{&form} {}

  bool is_in_name() const { return count_ < match_.form->name_slots; }
  const Match& match() const { return match_; }

  bool place(Mod mod) {
    const spec::Form& form = *match_.form;
    const spec::Order order = spec::modifier(mod).order;
    std::size_t& floor = last_slot_of_class_.at(static_cast<std::size_t>(order));
    const std::size_t first = is_in_name() ? count_ : std::max(floor, form.name_slots);
    const std::size_t end = is_in_name() ? count_ + 1 : form.slots.size();
    ++count_;
    for (std::size_t slot = first; slot < end; ++slot) {
      const auto choices = form.slots[slot].choices;
      const auto found = std::ranges::find(choices, mod, &spec::Choice::mod);
      if (found != choices.end() && match_.choices.at(slot) == nullptr) {
        match_.choices.at(slot) = &*found;
        floor = order == spec::Order::any ? 0 : slot;
        return true;
      }
    }
    return false;
  }

  bool lacks(std::size_t slot) const {
    return match_.choices.at(slot) == nullptr && !match_.form->slots[slot].is_optional;
  }

 private:
  Match match_;
  std::size_t count_ = 0;
  std::array<std::size_t, 3> last_slot_of_class_ = {};
};

Attempt attempt(const spec::Form& form, std::span<const Mod> modifiers) {
  Attempt result = {&form, {}};
  Placement placement(form);
  for (const Mod mod : modifiers) {
    const std::size_t weight = placement.is_in_name() ? 3 : 1;  // Another instruction, most likely.
    if (!placement.place(mod)) {
      result.first_stray = result.first_stray.value_or(mod);
      result.faults += weight;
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
  Placement placement(form);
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

Violation explain_modifiers(Op op, std::span<const Mod> modifiers) {
  std::vector<Attempt> attempts;
  for (const spec::Form& form : forms_of(op)) {
    attempts.push_back(attempt(form, modifiers));
  }
  std::ranges::stable_sort(attempts, {}, &Attempt::faults);
  Violation violation = {"modifier",
                         fmt::format("'{}' is not an instruction: {}", spelling(op, modifiers),
                                     fault_in_words(attempts[0]))};
  constexpr std::size_t most_notes = 4;
  for (const Attempt& near : attempts) {
    const std::string note = form_in_words(*near.form);
    const bool is_new = std::ranges::find(violation.notes, note) == violation.notes.end();
    if (is_new && near.faults <= attempts[0].faults + 1 && violation.notes.size() < most_notes) {
      violation.notes.push_back(note);
    }
  }
  return violation;
}

}  // namespace warpsmith::ptx
