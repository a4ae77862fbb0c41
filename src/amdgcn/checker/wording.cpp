// How messages name what was written and what would be accepted.
#include <fmt/format.h>

#include "amdgcn/checker/attempt.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::amdgcn::spec {
namespace {

using Is = Operand::Kind;

std::string arguments_of(const Operand& operand) {
  std::vector<std::string> parts;
  parts.reserve(operand.arguments.size());
  for (const Operand& argument : operand.arguments) {
    parts.push_back(text_of(argument));
  }
  return join(parts, ",");
}

std::string bare_text_of(const Operand& operand) {
  switch (operand.kind) {
    case Is::registers:
      return to_string(operand.registers);
    case Is::integer:
      return std::to_string(operand.integer);
    case Is::real:
      return fmt::format("{:#}", operand.real);
    case Is::symbolic:
      return "an expression whose value is not known yet";
    case Is::string:
      return '"' + operand.name + '"';
    case Is::modifier:
      return operand.name + ":" + arguments_of(operand);
    case Is::call:
      return operand.name + "(" + arguments_of(operand) + ")";
    case Is::list:
      return "[" + arguments_of(operand) + "]";
    default:
      return operand.name;
  }
}

std::string symbols_of(std::string_view group, Gpu gpu) {
  std::vector<std::string> names;
  for (const Symbol& symbol : symbols()) {
    if (symbol.group == group && symbol.gpus.has(gpu)) {
      names.push_back(group == "counter" ? fmt::format("{}(0..{})", symbol.name, symbol.value)
                                         : std::string(symbol.name));
    }
  }
  return one_of(names);
}

std::string integers_of(const Values& values) {
  const Range& range = values.accepted.low == Range().low ? values.encodable : values.accepted;
  return fmt::format("an integer from {} to {}", range.low,
                     std::min(range.high, values.encodable.high));
}

std::string registers_of(const OperandSpec& spec, int width, std::string_view file) {
  if (width == 1) {
    return fmt::format("{} {}", file == "VGPR" ? "a" : "an", file);
  }
  return fmt::format("{}{} {}s", spec.has(Trait::or_fewer) ? "up to " : "", width, file);
}

}  // namespace

std::string text_of(const Operand& operand) {
  std::string text = bare_text_of(operand);
  if (operand.is_absolute) {
    text = "|" + text + "|";
  }
  if (operand.is_negated) {
    text = operand.kind == Is::registers ? "-" + text : "neg(" + text + ")";
  }
  return operand.is_sign_extended ? "sext(" + text + ")" : text;
}

std::string text_of(Gpus gpus) {
  std::vector<std::string> names;
  for (const Gpu gpu : all_gpus) {
    if (gpus.has(gpu)) {
      names.emplace_back(to_string(gpu));
    }
  }
  return join(names, names.size() == 2 ? " and " : ", ");
}

std::string expectation(const Values& values, Gpu gpu) {
  switch (values.syntax) {
    case Syntax::word: {
      const auto words = split(values.words, ',');
      return one_of(std::vector<std::string>(words.begin(), words.end()));
    }
    case Syntax::bits:
      return "a list of up to four bits, like [0,1]";
    case Syntax::quad:
      return "a list of four lanes from 0 to 3";
    case Syntax::label:
      return "a label or a 16-bit offset";
    case Syntax::hwreg:
      return "hwreg(REGISTER) or hwreg(REGISTER, 0..31, 1..32) with 0..63, " +
             symbols_of("hwreg", gpu);
    case Syntax::waitcnt:
      return symbols_of("counter", gpu);
    case Syntax::sendmsg:
      return "sendmsg(MESSAGE), with the operation and stream that it takes, of " +
             symbols_of("message", gpu);
    case Syntax::gpr_idx:
      return "0..15, or gpr_idx(...) with any of " + symbols_of("gpr_idx", gpu);
    case Syntax::swizzle:
      return "0..65535, or swizzle(MODE, ...) with the arguments of QUAD_PERM, BITMASK_PERM, "
             "BROADCAST, SWAP, REVERSE, FFT or ROTATE";
    case Syntax::format:
      return "0..127, or a list of a BUF_DATA_FORMAT_, a BUF_NUM_FORMAT_ or both";
    default:
      return integers_of(values);
  }
}

std::string expectation(const OperandSpec& spec, int width, Gpu gpu) {
  if (spec.values.syntax != Syntax::none) {
    return expectation(spec.values, gpu);
  }
  const std::array<std::pair<Trait, std::string>, 7> kinds = {{
      {Trait::v, registers_of(spec, width, "VGPR")},
      {Trait::a, registers_of(spec, width, "AGPR")},
      {Trait::s, registers_of(spec, width, "SGPR")},
      {Trait::vcc, "vcc"},
      {Trait::off, "off"},
      {Trait::inline_constant, "an inline constant"},
      {Trait::literal, "a literal"},
  }};
  std::vector<std::string> choices;
  for (const auto& [trait, text] : kinds) {
    if (spec.has(trait)) {
      choices.push_back(text);
    }
  }
  std::string text = one_of(choices);
  if (spec.has(Trait::by_dmask)) {
    text += " (as dmask and d16 say)";
  } else if (spec.has(Trait::by_cbsz) || spec.has(Trait::by_blgp)) {
    text += spec.has(Trait::by_cbsz) ? " (as cbsz says)" : " (as blgp says)";
  }
  return text;
}

std::string operand_names(const Shape& shape) {
  std::vector<std::string> names;
  for (const OperandSpec& spec : shape.operands) {
    names.push_back(spec.is_optional ? fmt::format("[{}]", spec.name) : std::string(spec.name));
  }
  return join(names, ", ");
}

}  // namespace warpsmith::amdgcn::spec
