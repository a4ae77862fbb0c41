// The notation of modifier sets, syntax lines and rules.
#include <algorithm>

#include <fmt/core.h>

#include "specgen/ptx/model.hpp"
#include "support/affixes.hpp"
#include "warpsmith/support/error.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::specgen {
namespace {

template <class Integer>
Integer parse_as(std::string_view text) {
  const auto value = parse_number<Integer>(text);
  if (!value) {
    throw Error(FindingKind::spec, fmt::format("'{}' is not a number", text));
  }
  return *value;
}

// Parses `name`, `$set`, `(a|b)` or `$name(a|b)`.
Slot parse_slot(std::string_view text, const SetLookup& lookup) {
  std::string_view members = cut(text, "(");
  if (remove_suffix(members, ")") == members.empty() || (text.empty() && members.empty())) {
    throw Error(FindingKind::spec, "a modifier is written .name, .$set, .(a|b) or .$name(a|b)");
  }
  Slot slot;
  slot.name = text.starts_with('$') ? text.substr(1) : "";
  const std::string flat = flatten_set(members.empty() ? text : members, lookup);
  Names documented;
  for (std::string_view member : alternatives(flat)) {
    const bool is_tolerated = remove_prefix(member, "~");
    std::ranges::copy(expand_set(member, lookup),
                      std::back_inserter(is_tolerated ? slot.tolerated : slot.choices));
    if (!is_tolerated) {
      documented.emplace_back(member);
    }
  }
  std::erase_if(slot.tolerated, [&](const auto& name) { return contains(slot.choices, name); });
  slot.notation = join(documented, "|");
  return slot;
}

std::string slot_in_words(const Slot& slot) {
  if (slot.choices.empty()) {
    return "";
  }
  std::string text = "." + slot.notation;
  if (slot.choices.size() > 1 && !slot.name.empty()) {
    text = ".$" + slot.name;
  } else if (slot.choices.size() > 1) {
    text = fmt::format(".({})", slot.notation);
  }
  return slot.is_optional ? fmt::format("{{{}}}", text) : text;
}

// Returns the length of the first slot. Within parentheses, braces and dots belong to a range and
// do not end the slot.
std::size_t slot_length(std::string_view syntax) {
  const std::size_t stop = std::min(syntax.find_first_of(".{}<>( "), syntax.size());
  return stop < syntax.size() && syntax[stop] == '(' ? syntax.find(')') + 1 : stop;
}

}  // namespace

Names Slot::all_choices() const {
  Names all = choices;
  all.insert(all.end(), tolerated.begin(), tolerated.end());
  return all;
}

int parse_integer(std::string_view text) {
  return parse_as<int>(text);
}

ValueRange parse_range(std::string_view text) {
  const std::string_view step = cut(text, ":");
  const std::string_view last = cut(text, "..");
  const ValueRange range = {parse_as<std::int64_t>(text),
                            parse_as<std::int64_t>(last.empty() ? text : last),
                            step.empty() ? 1 : parse_integer(step)};
  if (range.step < 1 || range.last < range.first) {
    throw Error(FindingKind::spec, "a range must run upward");
  }
  return range;
}

std::vector<std::string_view> alternatives(std::string_view notation) {
  std::vector<std::string_view> parts;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t i = 0; i < notation.size(); ++i) {
    depth += static_cast<int>(notation[i] == '(') - static_cast<int>(notation[i] == ')');
    if (notation[i] == '|' && depth == 0) {
      parts.push_back(notation.substr(start, i - start));
      start = i + 1;
    }
  }
  parts.push_back(notation.substr(start));
  return parts;
}

std::string flatten_set(std::string_view notation, const SetLookup& lookup) {
  Names members;
  for (std::string_view member : alternatives(notation)) {
    const bool is_tolerated = remove_prefix(member, "~");
    const bool is_set = remove_prefix(member, "$");
    const std::string flat =
        is_set ? flatten_set(lookup(std::string(member)), lookup) : std::string(member);
    for (const std::string_view inner : alternatives(flat)) {
      const bool needs_mark = is_tolerated && !inner.starts_with('~');
      members.push_back(fmt::format("{}{}", needs_mark ? "~" : "", inner));
    }
  }
  return join(members, "|");
}

Names expand_set(std::string_view notation, const SetLookup& lookup) {
  const std::string flat = flatten_set(notation, lookup);
  Names members;
  for (std::string_view head : alternatives(flat)) {
    remove_prefix(head, "~");
    std::string_view range_text = cut(head, "{");
    const std::string_view tail = cut(range_text, "}");
    if (range_text.empty()) {
      members.emplace_back(head);
      continue;
    }
    const ValueRange range = parse_range(range_text);
    for (std::int64_t value = range.first; value <= range.last; value += range.step) {
      members.push_back(fmt::format("{}{}{}", head, value, tail));
    }
  }
  return members;
}

void parse_syntax(std::string_view syntax, const SetLookup& lookup, Form& form) {
  form.syntax = syntax.substr(0, syntax.find_first_of(".{< "));
  syntax.remove_prefix(form.syntax.size());
  while (!syntax.empty()) {
    if (remove_prefix(syntax, " ")) {
      form.name_slots = form.slots.size();
      continue;
    }
    const bool is_optional = remove_prefix(syntax, "{");
    const bool is_absence_tolerated = remove_prefix(syntax, "<");
    const bool has_dot = remove_prefix(syntax, ".");
    const std::size_t length = slot_length(syntax);
    Slot& slot = form.slots.emplace_back(parse_slot(syntax.substr(0, length), lookup));
    slot.is_optional = is_optional;
    slot.is_absence_tolerated = is_absence_tolerated;
    syntax.remove_prefix(length);
    if (!has_dot || remove_prefix(syntax, "}") != is_optional ||
        remove_prefix(syntax, ">") != is_absence_tolerated) {
      throw Error(FindingKind::spec,
                  "brackets must hold exactly one modifier, as in {.sat} or <.aligned>");
    }
    form.syntax += slot_in_words(slot);
    form.is_tolerated |= slot.choices.empty() && !is_optional;
  }
}

std::vector<Names> parse_condition(std::string_view notation, const SetLookup& lookup) {
  std::vector<Names> lists;
  for (const std::string_view part : split(notation, '&')) {
    lists.push_back(expand_set(trim(part), lookup));
  }
  return lists;
}

Rule parse_rule(std::string_view notation, const SetLookup& lookup) {
  const bool is_tolerated = remove_prefix(notation, "~");
  for (const std::string verb : {"needs", "excludes"}) {
    const std::string_view others = cut(notation, " " + verb + " ");
    if (!others.empty()) {
      return {.when = parse_condition(notation, lookup),
              .verb = verb,
              .others = expand_set(others, lookup),
              .is_breach_tolerated = is_tolerated};
    }
  }
  throw Error(FindingKind::spec,
              fmt::format("the rule '{}' has no 'needs' or 'excludes'", notation));
}

}  // namespace warpsmith::specgen
