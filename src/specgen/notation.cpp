// The notation inside a spec row: modifier sets, syntax lines and operands.
#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "specgen/model.hpp"
#include "support/text.hpp"
#include "warpsmith/support/error.hpp"

namespace warpsmith::specgen {
namespace {

constexpr std::size_t npos = std::string_view::npos;

bool remove_prefix(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  text.remove_prefix(found ? prefix.size() : 0);
  return found;
}

bool remove_suffix(std::string_view& text, std::string_view suffix) {
  const bool found = text.ends_with(suffix);
  text.remove_suffix(found ? suffix.size() : 0);
  return found;
}

// Removes the separator and all that follows it, and returns what followed.
std::string_view cut(std::string_view& text, std::string_view separator) {
  const std::size_t at = text.find(separator);
  const std::string_view rest = at == npos ? "" : text.substr(at + separator.size());
  text = text.substr(0, at);
  return rest;
}

int number(std::string_view text) {
  const auto value = parse_number<int>(text);
  if (!value) {
    throw Error("spec", fmt::format("'{}' is not a number", text));
  }
  return *value;
}

// `4`, `0..7` or `24..256:8`.
ValueRange parse_range(std::string_view text) {
  const std::string_view step = cut(text, ":");
  const std::string_view last = cut(text, "..");
  const ValueRange range = {number(text), number(last.empty() ? text : last),
                            step.empty() ? 1 : number(step)};
  if (range.step < 1 || range.last < range.first) {
    throw Error("spec", "a range must run upward");
  }
  return range;
}

// The notation with every `$set` in it replaced.
std::string flatten_set(std::string_view notation, const SetLookup& lookup) {
  std::vector<std::string> members;
  for (std::string_view member : split(notation, '|')) {
    const bool is_set = remove_prefix(member, "$");
    members.push_back(is_set ? flatten_set(lookup(std::string(member)), lookup)
                             : std::string(member));
  }
  return join(members, "|");
}

Slot parse_slot(std::string_view text, bool is_optional, const SetLookup& lookup) {
  if (remove_prefix(text, "(") != remove_suffix(text, ")") || text.empty()) {
    throw Error("spec", "a modifier is written .name, .$set or .(a|b), in braces if optional");
  }
  const bool is_named = text.starts_with('$') && text.find('|') == npos;
  return {.name = is_named ? std::string(text.substr(1)) : "",
          .notation = flatten_set(text, lookup),
          .is_optional = is_optional,
          .choices = expand_set(text, lookup)};
}

int slot_named(std::string_view name, const std::vector<Slot>& slots) {
  const auto found = std::ranges::find(slots, name, &Slot::name);
  if (found == slots.end() || name.empty()) {
    throw Error("spec", fmt::format("the syntax has no ${}", name));
  }
  return static_cast<int>(found - slots.begin());
}

ModifierRef parse_reference(std::string_view text, const std::vector<Slot>& slots) {
  if (remove_prefix(text, "$")) {
    return {.fixed = "", .slot = slot_named(text, slots)};
  }
  return {.fixed = std::string(text), .slot = -1};
}

// `4`, `$vec` or `$shape.n/2`.
Count parse_count(std::string_view text, const std::vector<Slot>& slots) {
  if (!remove_prefix(text, "$")) {
    return {.factor = number(text)};
  }
  const std::string_view divisor = cut(text, "/");
  const std::string_view field = cut(text, ".");
  return {.slot = slot_named(text, slots),
          .field = field.empty() ? '\0' : field[0],
          .divisor = divisor.empty() ? 1 : number(divisor)};
}

void parse_register(std::string_view text, const std::vector<Slot>& slots, Operand& operand) {
  operand.accepts.emplace_back(remove_suffix(text, "/pred") ? "pair" : "reg");
  if (remove_suffix(text, "]")) {
    operand.count = parse_count(cut(text, "["), slots);
    operand.accepts.emplace_back("vector");
  }
  if (remove_prefix(text, "!")) {
    operand.accepts.emplace_back("negated");
  }
  if (remove_suffix(text, "+")) {
    operand.accepts.emplace_back("wider");
  }
  if (remove_prefix(text, "wide(") && remove_suffix(text, ")")) {
    operand.accepts.emplace_back("doubled");
  }
  operand.type = parse_reference(text, slots);
}

void parse_alternative(std::string_view text, const std::vector<Slot>& slots, Operand& operand) {
  if (text == "imm" || text == "sreg" || text == "var" || text == "label") {
    operand.accepts.emplace_back(text);
  } else if (text == "_") {
    operand.accepts.emplace_back("sink");
  } else if (text.find_first_of("-0123456789") == 0) {
    operand.ranges.push_back(parse_range(text));
    operand.accepts.emplace_back("imm");
  } else if (remove_prefix(text, "tensor(") && remove_suffix(text, ")")) {
    operand.count = parse_count(text, slots);
    operand.accepts.emplace_back("tensor");
  } else if (remove_prefix(text, "[") && remove_suffix(text, "]")) {
    operand.space = text == "generic" ? ModifierRef{} : parse_reference(text, slots);
    operand.accepts.emplace_back("address");
  } else {
    parse_register(text, slots, operand);
  }
}

}  // namespace

std::vector<std::string> expand_set(std::string_view notation, const SetLookup& lookup) {
  const std::string flat = flatten_set(notation, lookup);
  std::vector<std::string> members;
  for (std::string_view head : split(flat, '|')) {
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

std::vector<Slot> parse_syntax(std::string_view syntax, const SetLookup& lookup) {
  std::vector<Slot> slots;
  syntax.remove_prefix(std::min(syntax.find_first_of(".{"), syntax.size()));
  while (!syntax.empty()) {
    const bool is_optional = remove_prefix(syntax, "{");
    const bool has_dot = remove_prefix(syntax, ".");
    const std::size_t length = std::min(syntax.find_first_of(".{}"), syntax.size());
    slots.push_back(parse_slot(syntax.substr(0, length), is_optional, lookup));
    syntax.remove_prefix(length);
    if (!has_dot || remove_prefix(syntax, "}") != is_optional) {
      throw Error("spec", "braces must hold exactly one modifier, as in {.sat}");
    }
  }
  return slots;
}

Operand parse_operand(std::string_view notation, const std::vector<Slot>& slots) {
  Operand operand;
  operand.notation = notation;
  operand.only_with = cut(notation, " if .");
  const std::string_view alternatives = cut(notation, ": ");
  if (alternatives.empty()) {
    throw Error("spec", fmt::format("the operand '{}' is not written 'name: class'", notation));
  }
  for (const std::string direction : {"out", "inout"}) {
    if (remove_prefix(notation, direction + " ")) {
      operand.direction = direction;
    }
  }
  operand.is_optional = remove_suffix(notation, "?");
  operand.name = notation;
  for (const std::string_view alternative : split(alternatives, '|')) {
    parse_alternative(alternative, slots, operand);
  }
  return operand;
}

std::string cpp_name(std::string_view name) {
  constexpr std::array<std::string_view, 8> taken = {"and",   "or",       "xor",    "not",
                                                     "const", "volatile", "alloca", "default"};
  std::string spelled(name);
  for (std::size_t at = spelled.find("::"); at != npos; at = spelled.find("::")) {
    spelled.replace(at, 2, "_");
  }
  if (name.find_first_of("0123456789") == 0) {
    return "_" + spelled;
  }
  return std::ranges::find(taken, name) != taken.end() ? spelled + "_" : spelled;
}

}  // namespace warpsmith::specgen
