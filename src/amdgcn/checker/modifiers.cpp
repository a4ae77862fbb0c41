// Validates an instruction's modifiers against a form: their names, values and order.
#include <set>

#include <fmt/format.h>

#include "amdgcn/checker/attempt.hpp"
#include "support/affixes.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::amdgcn::spec {
namespace {

using Is = Operand::Kind;

// A modifier says more about the form that was meant than an operand does.
constexpr int unknown_modifier_weight = 7;

/// An optional flag may also be written with `no` before it.
bool is_spelled(const ModifierSpec& spec, std::string_view name) {
  const bool is_negatable =
      spec.values.syntax == Syntax::none && !spec.is_required && !spec.name.starts_with("no");
  return name == spec.name || (is_negatable && remove_prefix(name, "no") && name == spec.name);
}

const ModifierSpec* find_spec(const Attempt& attempt, const Operand& modifier) {
  for (const ModifierSpec& spec : attempt.shape.modifiers) {
    if (spec.gpus.has(attempt.gpu) && is_spelled(spec, modifier.name)) {
      return &spec;
    }
  }
  return nullptr;
}

/// Messages leave out flags such as `nogds`, which only restate the default.
bool is_listed(const ModifierSpec& spec, Gpu gpu) {
  return spec.gpus.has(gpu) && !spec.name.starts_with("no");
}

template <class Predicate>
std::vector<std::string> names_where(const Attempt& attempt, Predicate predicate) {
  std::vector<std::string> names;
  for (const ModifierSpec& spec : attempt.shape.modifiers) {
    if (is_listed(spec, attempt.gpu) && predicate(spec)) {
      names.emplace_back(spec.name);
    }
  }
  return names;
}

std::vector<std::string> names_in_any_form(const Attempt& attempt) {
  std::vector<std::string> names;
  for (const Form& form : forms_spelled(attempt.spelling)) {
    for (const ModifierSpec& spec : form.shape->modifiers) {
      const bool is_offered = form.gpus.has(attempt.gpu) && is_listed(spec, attempt.gpu);
      if (is_offered && !contains(names, spec.name)) {
        names.emplace_back(spec.name);
      }
    }
  }
  return names;
}

void refuse_unknown(Attempt& attempt, const Operand& modifier) {
  auto names = names_in_any_form(attempt);
  const bool is_of_another_form = contains(names, modifier.name);
  if (is_of_another_form) {
    names = names_where(attempt, [](const ModifierSpec&) { return true; });
  }
  attempt.refuse({FindingKind::modifier,
                  fmt::format("{} does not take {}{}; it takes {}", attempt.instruction.mnemonic,
                              text_of(modifier), is_of_another_form ? " in this form" : "",
                              names.empty() ? "no modifier" : one_of(names)),
                  modifier.column},
                 unknown_modifier_weight);
}

void check_value(Attempt& attempt, const ModifierSpec& spec, const Operand& modifier) {
  const bool has_value = modifier.kind == Is::modifier && modifier.arguments.size() == 1;
  if (spec.values.syntax == Syntax::none) {
    if (modifier.kind != Is::name) {
      attempt.refuse(
          {FindingKind::modifier, fmt::format("{} takes no value", spec.name), modifier.column});
    }
  } else if (has_value && accepts(spec.values, modifier.arguments[0], attempt.gpu)) {
    Operand value = modifier.arguments[0];
    value.column = modifier.column;
    check_encodable(attempt, FindingKind::modifier, spec.name, spec.values, value);
  } else {
    attempt.refuse({FindingKind::modifier,
                    fmt::format("{} of {} must be {}, not {}", spec.name,
                                attempt.instruction.mnemonic, expectation(spec.values, attempt.gpu),
                                has_value ? text_of(modifier.arguments[0]) : "left out"),
                    modifier.column});
  }
}

bool share_a_place(const ModifierSpec& one, const ModifierSpec& other) {
  return &one == &other || (one.is_choice && one.slot == other.slot);
}

void check_place(Attempt& attempt, const ModifierSpec& spec, const Operand& modifier,
                 std::span<const ModifierSpec* const> earlier) {
  for (const ModifierSpec* other : earlier) {
    std::string message;
    if (other == &spec) {
      message = fmt::format("{} is given twice", spec.name);
    } else if (share_a_place(spec, *other)) {
      message = fmt::format("{} cannot go with {} here", spec.name, other->name);
    } else if (other->slot > spec.slot) {
      message = fmt::format("{} must come before {}", spec.name, other->name);
    } else {
      continue;
    }
    attempt.refuse({FindingKind::modifier, message, modifier.column});
    return;
  }
}

void check_required(Attempt& attempt, std::span<const ModifierSpec* const> given) {
  for (const ModifierSpec& spec : attempt.shape.modifiers) {
    const auto fills = [&](const ModifierSpec* other) {
      return share_a_place(spec, *other);
    };
    if (spec.is_required && spec.gpus.has(attempt.gpu) && std::ranges::none_of(given, fills)) {
      const auto names = names_where(attempt, [&](const auto& other) { return fills(&other); });
      attempt.refuse(
          {FindingKind::modifier, fmt::format("with these operands, {} needs {}",
                                              attempt.instruction.mnemonic, one_of(names))});
      return;
    }
  }
}

std::set<std::string, std::less<>> all_flags() {
  std::set<std::string, std::less<>> flags;
  for (const Form& form : forms()) {
    for (const ModifierSpec& spec : form.shape->modifiers) {
      if (spec.values.syntax == Syntax::none) {
        flags.emplace(spec.name);
      }
    }
  }
  return flags;
}

}  // namespace

bool is_modifier(const Operand& operand) {
  static const auto flags = all_flags();
  std::string_view name = operand.name;
  remove_prefix(name, "no");
  return operand.kind == Is::modifier || (operand.kind == Is::name && flags.contains(name));
}

void check_modifiers(Attempt& attempt) {
  std::vector<const ModifierSpec*> given;
  for (const Operand* modifier : attempt.modifiers) {
    const bool is_plain = !modifier->is_negated && !modifier->is_absolute;
    const ModifierSpec* spec =
        is_plain && is_modifier(*modifier) ? find_spec(attempt, *modifier) : nullptr;
    if (spec == nullptr) {
      refuse_unknown(attempt, *modifier);
      continue;
    }
    check_value(attempt, *spec, *modifier);
    check_place(attempt, *spec, *modifier, given);
    given.push_back(spec);
  }
  check_required(attempt, given);
}

}  // namespace warpsmith::amdgcn::spec
