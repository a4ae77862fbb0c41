// Interprets a form's operands once its modifiers are chosen.
#include <algorithm>

#include "ptx/checker/checker.hpp"
#include "ptx/ir/words.hpp"
#include "support/syntax/cpp_names.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::ptx {

Mod Match::in_slot(int slot) const {
  const spec::Choice* choice = choices.at(static_cast<std::size_t>(slot));
  return choice == nullptr ? Mod::none : choice->mod;
}

Mod Match::first_of(spec::Modifiers modifiers) const {
  for (const spec::Choice* choice : std::span(choices).first(form->slots.size())) {
    if (choice != nullptr && contains(modifiers, choice->mod)) {
      return choice->mod;
    }
  }
  return Mod::none;
}

bool Match::calls_for(const spec::Operand& operand) const {
  return operand.only_with.empty() || first_of(operand.only_with) != Mod::none;
}

bool Match::accepts(const spec::Operand& operand, spec::Accepts classes) const {
  return operand.accepts(classes) ||
         (rigor != Rigor::manual && overlap(operand.tolerated, classes));
}

Type Match::type_of(const spec::Operand& operand) const {
  const Type named = spec::modifier(resolve(operand.type)).type;
  // Each integer type in `Type` is followed by the one of twice its width.
  const int step = operand.accepts(spec::Accepts::doubled) ? 1 : 0;
  return static_cast<Type>(static_cast<int>(named) + step);
}

std::size_t Match::count_of(const spec::Operand& operand) const {
  const spec::Count& count = operand.count;
  const auto slot = static_cast<std::size_t>(count.slot);
  if (count.slot < 0 || choices.at(slot) == nullptr) {
    return static_cast<std::size_t>(count.if_empty);
  }
  const auto choice = static_cast<std::size_t>(choices.at(slot) - form->slots[slot].choices.data());
  return static_cast<std::size_t>(count.by_choice[choice]);
}

Space Match::space_of(const spec::Operand& operand) const {
  const Mod mod = resolve(operand.space);
  if (mod == Mod::none) {
    return Space::generic;
  }
  return space_named(spec::modifier(mod).text.substr(1)).value_or(Space::generic);
}

bool has_bracketed_fields(const Match& match) {
  const auto is_needed = [&](const spec::Operand& operand) {
    return match.calls_for(operand);
  };
  return std::ranges::any_of(match.form->operands, [&](const spec::Operand& operand) {
    return is_needed(operand) && std::ranges::any_of(operand.fields(), is_needed);
  });
}

std::string cpp_spelling(const Match& match) {
  std::string chain = "ptx::" + cpp_name(spec::name_of(match.form->op));
  for (const spec::Choice* choice : match.choices) {
    if (choice != nullptr) {
      chain += "." + cpp_name(spec::modifier(choice->mod).text.substr(1));
    }
  }
  return chain;
}

}  // namespace warpsmith::ptx
