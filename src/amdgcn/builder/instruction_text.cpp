// Turns a call or data into a line of assembly.
#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/core.h>

#include "amdgcn/analysis/directives.hpp"
#include "amdgcn/builder/formats.hpp"
#include "amdgcn/builder/state.hpp"
#include "amdgcn/builder/uniform.hpp"
#include "amdgcn/checker/tables.hpp"
#include "amdgcn/ir/expand.hpp"
#include "support/bits.hpp"
#include "support/register_types.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::amdgcn {
namespace {

using NamedModifier = std::pair<std::string_view, Modifier>;

std::string plain_text(const Value& value, KernelState& kernel, Location where) {
  switch (value.kind) {
    case Value::Kind::registers:
      kernel.allocator.require_live(value.registers, where);
      return to_string(registers_of(value.registers));
    case Value::Kind::typed:
      return to_string(
          registers_of(kernel.registers_for(value.registers.id, value.registers.count, where)));
    case Value::Kind::label:
      return kernel.label_of(value.label, where).name;
    case Value::Kind::counter:
      return fmt::format("{}({})", value.text, value.integer);
    default:
      return constant_text(value, where);
  }
}

std::string_view directive_for(Type type, Location where) {
  if (type == f32 || type == f64) {
    return type == f32 ? ".float" : ".double";
  }
  if (!is_integer_or_bits(type) || size_of(type) > 8) {
    throw Error(FindingKind::operand,
                fmt::format("data must be integers of up to 64 bits, f32 or f64; for a {}, give "
                            "its bits as an integer",
                            to_string(type)),
                where);
  }
  constexpr std::array<std::string_view, 4> names = {".byte", ".short", ".long", ".quad"};
  return names.at(std::countr_zero(static_cast<unsigned>(size_of(type))));
}

std::string element_text(const Value& value, Type type, Location where) {
  const std::string text = constant_text(value, where);
  const bool is_too_wide =
      value.kind == Value::Kind::integer && !fits_in_bytes(value.integer, size_of(type));
  if (is_too_wide || is_float(type) != (value.kind == Value::Kind::real)) {
    throw Error(FindingKind::operand, fmt::format("{} is not a valid {}", text, to_string(type)),
                where);
  }
  return text;
}

// The assembler keeps only the low 32 bits of a `.fill` value.
std::string repeated_text(const Data& data, Location where) {
  const bool is_one_integer =
      data.values.size() == 1 && data.values[0].kind == Value::Kind::integer;
  if (!is_one_integer || (size_of(data.type) == 8 && data.values[0].integer >> 32 != 0)) {
    throw Error(FindingKind::operand, "only one integer of up to 32 bits can be repeated", where);
  }
  return fmt::format(".fill {}, {}, {}", data.repeats, size_of(data.type),
                     element_text(data.values[0], data.type, where));
}

std::string text_of(const Value& value, KernelState& kernel, Location where) {
  std::string text = plain_text(value, kernel, where);
  if (value.is_absolute) {
    text = fmt::format("|{}|", text);
  }
  if (value.is_negated) {
    // A minus before a number is part of the number.
    const bool is_register =
        value.kind == Value::Kind::registers || value.kind == Value::Kind::typed;
    text = is_register ? "-" + text : fmt::format("neg({})", text);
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

// The assembler requires modifiers in a fixed order. Take it from a form that has all of them.
std::vector<NamedModifier> in_assemblers_order(std::string_view mnemonic,
                                               std::vector<NamedModifier> given) {
  spec::take_suffix(mnemonic);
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

std::string text_of(const Call& call, KernelState& kernel) {
  std::string text = call.mnemonic;
  for (const Value& operand : call.operands) {
    const bool is_first = &operand == call.operands.data();
    text += is_first || operand.kind == Value::Kind::counter ? " " : ", ";
    text += text_of(operand, kernel, call.where);
  }
  for (const auto& [name, modifier] : in_assemblers_order(call.mnemonic, call.modifiers)) {
    text += " " + text_of(name, modifier);
  }
  return text;
}

struct Reading {
  Instruction instruction;
  Verdict verdict;
};

Reading read(const std::string& text, Gpu gpu) {
  Reading reading;
  try {
    reading.instruction = read_instruction(text);
    reading.verdict = match(reading.instruction, gpu);
  } catch (const Error& error) {
    reading.verdict.complaint = Complaint{error.diagnostic().kind, error.diagnostic().message};
  }
  return reading;
}

}  // namespace

Modifier::Modifier(std::initializer_list<int> list, Location where)
    : kind(Kind::list), integer(std::ssize(list)) {
  const auto is_lane = [](int element) {
    return element >= 0 && element < 4;
  };
  if (list.size() > this->list.size() || !std::ranges::all_of(list, is_lane)) {
    throw Error(FindingKind::modifier,
                "a list can have at most four elements, each a bit or a lane of a quad", where);
  }
  std::size_t index = 0;
  for (const int element : list) {
    this->list.at(index++) = static_cast<std::int8_t>(element);
  }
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

Data Data::string(std::string_view characters) {
  Data data = {u8, {}};
  for (const char c : characters) {
    data.values.emplace_back(static_cast<unsigned char>(c));
  }
  data.values.emplace_back(0);
  return data;
}

std::string constant_text(const Value& value, Location where) {
  constexpr std::int64_t most_in_decimal = 4096;
  switch (value.kind) {
    case Value::Kind::integer:
      return value.integer > most_in_decimal ? fmt::format("{:#x}", value.integer)
                                             : std::to_string(value.integer);
    case Value::Kind::real:
      if (!std::isfinite(value.real)) {
        throw Error(FindingKind::operand,
                    "the assembler has no spelling for an infinity or a NaN; give its bits", where);
      }
      return fmt::format("{:#}", value.real);
    case Value::Kind::text:
      require_one_line(value.text, where);
      return value.text;
    default:
      throw Error(FindingKind::operand, "this must be a number, or text such as Value(\"table+4\")",
                  where);
  }
}

Line line_of(const Data& data, Location where) {
  std::string text(directive_for(data.type, where));
  if (data.repeats != 1) {
    return {repeated_text(data, where), where};
  }
  const Line::Kind kind = emits_words(text) ? Line::Kind::step : Line::Kind::directive;
  for (const Value& value : data.values) {
    text += &value == data.values.data() ? " " : ", ";
    text += element_text(value, data.type, where);
  }
  return {text, where, kind};
}

bool is_accepted(const Call& call, KernelState& kernel) {
  return !read(text_of(call, kernel), kernel.gpu).verdict.complaint;
}

std::string checked_text(const Call& call, KernelState& kernel) {
  std::string text = text_of(call, kernel);
  const auto [instruction, verdict] = read(text, kernel.gpu);
  const std::optional<Complaint>& complaint = verdict.complaint;
  if (complaint && (kernel.is_strict || !verdict.match)) {
    throw Error(Diagnostic{.kind = complaint->kind,
                           .message = complaint->message,
                           .file = call.where.file,
                           .line = call.where.line,
                           .notes = {"the instruction is: " + text}});
  }
  require_own_formats(call, instruction, verdict.match.value(), kernel.gpu);
  note_counter_accesses(kernel, verdict.match.value(), call.where);
  return text;
}

}  // namespace warpsmith::amdgcn
