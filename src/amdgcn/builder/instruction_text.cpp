// From a call to a line of assembly.
#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "amdgcn/builder/state.hpp"
#include "amdgcn/checker/tables.hpp"
#include "amdgcn/ir/expand.hpp"
#include "support/text.hpp"

namespace warpsmith::amdgcn {
namespace {

using NamedModifier = std::pair<std::string_view, Modifier>;

std::string plain_text(const Value& value, KernelState& kernel, Location where) {
  constexpr std::int64_t most_in_decimal = 4096;
  switch (value.kind) {
    case Value::Kind::registers:
      kernel.allocator.require_live(value.registers, where);
      return to_string(registers_of(value.registers));
    case Value::Kind::integer:
      return value.integer > most_in_decimal ? fmt::format("{:#x}", value.integer)
                                             : std::to_string(value.integer);
    case Value::Kind::real:
      if (!std::isfinite(value.real)) {
        throw Error("operand",
                    "the assembler has no spelling for an infinity or a NaN; give its bits", where);
      }
      return fmt::format("{:#}", value.real);
    case Value::Kind::label:
      return kernel.label_of(value.label, where).name;
    case Value::Kind::counter:
      return fmt::format("{}({})", value.text, value.integer);
    default:
      return value.text;
  }
}

std::string text_of(const Value& value, KernelState& kernel, Location where) {
  std::string text = plain_text(value, kernel, where);
  if (value.is_absolute) {
    text = fmt::format("|{}|", text);
  }
  if (value.is_negated) {
    // A minus before a number is part of the number.
    text = value.kind == Value::Kind::registers ? "-" + text : fmt::format("neg({})", text);
  }
  return value.is_sign_extended ? fmt::format("sext({})", text) : text;
}

std::string text_of(std::string_view name, const Modifier& modifier) {
  if (modifier.kind == Modifier::Kind::flag) {
    return std::string(name);
  }
  if (modifier.kind == Modifier::Kind::text) {
    return fmt::format("{}:{}", name, modifier.text);
  }
  if (modifier.kind == Modifier::Kind::integer) {
    return fmt::format("{}:{}", name, modifier.integer);
  }
  std::vector<std::string> elements;
  for (const std::int8_t element : std::span(modifier.list).first(modifier.integer)) {
    elements.push_back(std::to_string(element));
  }
  return fmt::format("{}:[{}]", name, join(elements, ","));
}

// The assembler wants them in the order of a form that has them all.
std::vector<NamedModifier> in_assemblers_order(std::string_view mnemonic,
                                               std::vector<NamedModifier> given) {
  using enum spec::Encoding;
  for (const spec::Encoding encoding : {e32, e64, dpp, sdwa}) {
    remove_suffix(mnemonic, suffix_of(encoding));
  }
  for (const spec::Form& form : spec::forms_spelled(mnemonic)) {
    const std::span<const spec::ModifierSpec> known = form.shape->modifiers;
    const auto place = [&](const NamedModifier& one) {
      return std::ranges::find(known, one.first, &spec::ModifierSpec::name);
    };
    if (std::ranges::count(given, known.end(), place) == 0) {
      std::ranges::sort(given, {}, place);
      break;
    }
  }
  return given;
}

}  // namespace

Modifier::Modifier(std::initializer_list<int> list, Location where)
    : kind(Kind::list), integer(std::ssize(list)) {
  const auto is_lane = [](int element) {
    return element >= 0 && element < 4;
  };
  if (list.size() > this->list.size() || !std::ranges::all_of(list, is_lane)) {
    throw Error("modifier", "a list has at most four elements, each a bit or a lane of a quad",
                where);
  }
  std::ranges::transform(list, this->list.begin(),
                         [](int element) { return static_cast<std::int8_t>(element); });
}

Call Mnemonic::call(std::initializer_list<Value> operands, const Modifiers& with,
                    Location where) const {
  Call made = {std::string(name_), operands, {}, where};
  for_each_modifier(with, [&](std::string_view name, const Modifier& modifier) {
    if (modifier.kind != Modifier::Kind::absent) {
      made.modifiers.emplace_back(name, modifier);
    }
  });
  return made;
}

std::string checked_text(const Call& call, KernelState& kernel) {
  std::string text = call.mnemonic;
  for (const Value& operand : call.operands) {
    const bool is_first = &operand == call.operands.data();
    text += is_first || operand.kind == Value::Kind::counter ? " " : ", ";
    text += text_of(operand, kernel, call.where);
  }
  for (const auto& [name, modifier] : in_assemblers_order(call.mnemonic, call.modifiers)) {
    text += " " + text_of(name, modifier);
  }
  std::optional<Complaint> complaint;
  try {
    complaint = match(read_instruction(text), kernel.gpu).complaint;
  } catch (const Error& error) {
    complaint = {error.diagnostic().kind, error.diagnostic().message};
  }
  if (complaint) {
    throw Error(Diagnostic{.kind = complaint->kind,
                           .message = complaint->message,
                           .file = call.where.file,
                           .line = call.where.line,
                           .notes = {"the instruction is: " + text}});
  }
  return text;
}

}  // namespace warpsmith::amdgcn
