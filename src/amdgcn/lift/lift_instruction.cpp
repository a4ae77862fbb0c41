// One instruction as one call.
#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "amdgcn/checker/attempt.hpp"
#include "amdgcn/checker/number_kinds.hpp"
#include "amdgcn/lift/lifting.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::amdgcn {
namespace {

bool is_builders_modifier(std::string_view name) {
  bool is_found = false;
  for_each_modifier(Modifiers(), [&](std::string_view known, const Modifier&) {
    is_found = is_found || known == name;
  });
  return is_found;
}

// Only where no encoding that the assembler prefers would take the operands.
bool needs_suffix(const Step& step, std::string_view stem, std::string_view suffix, Gpu gpu) {
  Instruction other = step.instruction;
  for (const spec::Encoding encoding : spec::all_encodings) {
    if (suffix.empty() || suffix == suffix_of(encoding)) {
      break;
    }
    other.mnemonic = fmt::format("{}{}", stem, suffix_of(encoding));
    if (match(other, gpu).match) {
      return true;
    }
  }
  return false;
}

std::string mnemonic_of(const Step& step, Gpu gpu) {
  static const std::vector<std::string> known = mnemonics();
  std::string_view stem = step.instruction.mnemonic;
  const std::string_view suffix = spec::take_suffix(stem);
  if (needs_suffix(step, stem, suffix, gpu)) {
    return fmt::format("Mnemonic(\"{}\")", step.instruction.mnemonic);
  }
  return std::ranges::binary_search(known, stem) ? std::string(stem)
                                                 : fmt::format("Mnemonic(\"{}\")", stem);
}

std::string special_text(const Registers& registers) {
  std::string name = to_string(registers);
  if (name == "vcc" || name == "exec" || name == "m0" || name == "scc") {
    return name;
  }
  if (name.starts_with("vcc_") || name.starts_with("exec_")) {
    return fmt::format("{}[{}]", name.substr(0, name.find('_')), name.ends_with("_lo") ? 0 : 1);
  }
  return text_value(registers.first >= scalar::shared_base ? "src_" + name : name);
}

std::string call_text(const Operand& call) {
  const bool is_count = call.arguments.size() == 1 && call.name.find("cnt") != std::string::npos;
  if (!is_count) {
    return text_value(spec::text_of(call));
  }
  return call.name.ends_with("cnt")
             ? fmt::format("{}({})", call.name, call.arguments[0].integer)
             : fmt::format("Value(\"{}\", {})", call.name, call.arguments[0].integer);
}

std::string bare_text(const Operand& operand, const OperandNames& names) {
  if (operand.is_literal) {
    const Operand bare = {.kind = operand.kind, .integer = operand.integer, .real = operand.real};
    return text_value(
        fmt::format("lit({})", operand.unresolved ? operand.spelling : spec::text_of(bare)));
  }
  switch (operand.kind) {
    case Operand::Kind::registers:
      return is_allocated(operand.registers) ? names.registers(operand.registers)
                                             : special_text(operand.registers);
    case Operand::Kind::integer:
      return integer_value(operand.integer);
    case Operand::Kind::real:
      return double_literal(operand.real);
    case Operand::Kind::name:
    case Operand::Kind::symbolic:
      return operand.name == "off" ? "off" : text_value(operand.spelling);
    case Operand::Kind::call:
      return call_text(operand);
    default:
      return text_value(spec::text_of(operand));
  }
}

std::string operand_text(const Operand& operand, const OperandNames& names) {
  std::string text = bare_text(operand, names);
  if (operand.is_absolute) {
    // Of a plain number, `abs` would be that of C.
    const bool is_number =
        operand.kind == Operand::Kind::integer || operand.kind == Operand::Kind::real;
    text = is_number ? fmt::format("abs(Value({}))", text) : fmt::format("abs({})", text);
  }
  text = operand.is_negated ? fmt::format("neg({})", text) : text;
  return operand.is_sign_extended ? fmt::format("sext({})", text) : text;
}

std::string modifier_value(const Operand& modifier) {
  if (modifier.kind != Operand::Kind::modifier) {
    return "true";
  }
  const Operand& value = modifier.arguments.at(0);
  if (value.kind == Operand::Kind::integer) {
    return integer_value(value.integer);
  }
  std::vector<std::string> lanes;
  for (const Operand& element : value.arguments) {
    if (element.kind == Operand::Kind::integer && element.integer >= 0 && element.integer < 4) {
      lanes.push_back(std::to_string(element.integer));
    }
  }
  const bool is_short_list = value.kind == Operand::Kind::list && !lanes.empty() &&
                             lanes.size() <= 4 && lanes.size() == value.arguments.size();
  return is_short_list ? "{" + join(lanes, ", ") + "}" : string_literal(spec::text_of(value));
}

// A typed buffer's older `dfmt:` and `nfmt:` stand among the operands.
bool is_modifier(const Step& step, const Operand& operand, Gpu gpu) {
  if (operand.kind != Operand::Kind::registers) {
    return &operand != target_of(step) && spec::is_modifier(operand) && operand.name != "dfmt" &&
           operand.name != "nfmt";
  }
  const bool is_vector_memory = step.match.unit == Unit::global || step.match.unit == Unit::flat;
  if (!is_vector_memory || !is_builders_modifier(to_string(operand.registers))) {
    return false;
  }
  // It is a flag if it is the last of its name, and the instruction can do without it.
  Instruction without = step.instruction;
  const auto later = without.operands.erase(without.operands.begin() +
                                            (&operand - step.instruction.operands.data()));
  const bool is_last = std::ranges::count(later, without.operands.end(), operand.registers,
                                          &Operand::registers) == 0;
  return is_last && match(without, gpu).match;
}

}  // namespace

std::string integer_value(std::int64_t value) {
  constexpr std::int64_t most_in_decimal = 65534;
  return integer_literal(value, value > most_in_decimal);
}

std::string text_value(std::string_view text) {
  return fmt::format("Value({})", string_literal(text));
}

bool is_allocated(const Registers& registers) {
  return registers.file != File::scalar || registers.first < scalar::flat_scratch;
}

const Operand* target_of(const Step& step) {
  return names_a_label(step.match.name) ? &step.instruction.operands.back() : nullptr;
}

std::vector<const Operand*> operands_of(const Step& step, Gpu gpu) {
  std::vector<const Operand*> operands;
  for (const Operand& operand : step.instruction.operands) {
    if (!is_modifier(step, operand, gpu)) {
      operands.push_back(&operand);
    }
  }
  return operands;
}

std::string lift_instruction(const Step& step, Gpu gpu, const OperandNames& names) {
  std::vector<std::string> arguments;
  std::vector<std::string> modifiers;
  const std::vector<NumberUse> misread = misread_constants(step.instruction, step.match, gpu);
  for (const Operand& operand : step.instruction.operands) {
    const std::string name =
        operand.kind == Operand::Kind::registers ? to_string(operand.registers) : operand.name;
    if (operand.kind == Operand::Kind::real && !std::isfinite(operand.real)) {
      cannot_lift(step.place, "an infinite number: give its bits");
    }
    if (&operand == target_of(step) && !names.target.empty()) {
      arguments.push_back(names.target);
    } else if (!is_modifier(step, operand, gpu)) {
      const std::size_t index = &operand - step.instruction.operands.data();
      const bool is_bits = std::ranges::count(misread, index, &NumberUse::operand) > 0;
      const std::string text = operand_text(operand, names);
      arguments.push_back(is_bits ? fmt::format("as_bits({})", text) : text);
    } else if (is_builders_modifier(name)) {  // Any other, such as `noslc`, says what holds anyway.
      modifiers.push_back(fmt::format(".{} = {}", name, modifier_value(operand)));
    }
  }
  constexpr std::size_t most_operands = 6;
  if (arguments.size() > most_operands) {
    cannot_lift(step.place, "over six operands");
  }
  if (!modifiers.empty()) {
    std::ranges::sort(modifiers);
    arguments.push_back("{" + join(modifiers, ", ") + "}");
  }
  return fmt::format("{}({})", mnemonic_of(step, gpu), join(arguments, ", "));
}

}  // namespace warpsmith::amdgcn
