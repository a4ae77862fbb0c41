// Checks a kernel's statements and writes them into the IR.
#include <algorithm>
#include <bit>
#include <utility>

#include <fmt/core.h>

#include "ptx/builder/state.hpp"
#include "support/text.hpp"

namespace warpsmith::ptx {
namespace {

using Class = ScalarFacts::Class;

// A decimal would be rounded again by ptxas, so a float is written as its bits.
std::string float_literal(double value, Type type) {
  if (size_of(type) == 8) {
    return fmt::format("0d{:016X}", std::bit_cast<std::uint64_t>(value));
  }
  return fmt::format("0f{:08X}", std::bit_cast<std::uint32_t>(static_cast<float>(value)));
}

}  // namespace

NodeId KernelState::first_token(Kind kind, std::string_view text) {
  const NodeId token = writer_.token(kind, text, pending_comments_);
  pending_comments_.clear();
  return token;
}

void KernelState::comment(std::string_view text) {
  for (const std::string_view line : split(text, '\n')) {
    std::string plain(trim(line));
    // ptxas refuses a file with any character outside ASCII, even in a comment.
    std::ranges::replace_if(plain, [](char c) { return (c < ' ' && c != '\t') || c > '~'; }, '?');
    pending_comments_ += fmt::format("\n// {}\n", plain);
  }
}

void KernelState::mark_line(Location where) {
  const bool is_marked =
      where.line == marked_line_.line && std::string_view(where.file) == marked_line_.file;
  if (is_marked || !module_.line_info) {
    return;
  }
  marked_line_ = where;
  body_.push_back(writer_.group(
      Kind::directive,
      {first_token(Kind::word, ".loc"), writer_.integer(module_.file_number(where.file)),
       writer_.integer(where.line), writer_.integer(0)}));
}

void KernelState::bind(Label label, Location where) {
  require_own(label.id, labels_.size(), "label", where);
  LabelInfo& info = labels_[label.id.index];
  if (std::exchange(info.is_bound, true)) {
    fail("label", fmt::format("the label {} is already bound", info.name), where);
  }
  body_.push_back(
      writer_.group(Kind::label, {first_token(Kind::name, info.name), writer_.symbol(":")}));
}

ScalarFacts KernelState::facts_of(const Scalar& scalar, Location where) {
  const auto declared_type = [&](Reg reg) {
    require_own(reg.id, registers_.all().size(), "register", where);
    return registers_.all()[reg.id.index].declared;
  };
  if (const auto* reg = std::get_if<Reg>(&scalar)) {
    return {Class::reg, declared_type(*reg)};
  }
  if (const auto* negated = std::get_if<Negated>(&scalar)) {
    return {Class::negated, declared_type(negated->reg)};
  }
  if (const auto* integer = std::get_if<std::int64_t>(&scalar)) {
    return {.of = Class::integer, .value = *integer};
  }
  if (const auto* builtin = std::get_if<Builtin>(&scalar)) {
    return {.of = Class::special, .type = builtin->type, .special_name = builtin->name};
  }
  if (const auto* variable = std::get_if<Variable>(&scalar)) {
    require_own(variable->id, variables_.size(), "variable", where);
    return {.of = Class::variable, .space = variable->space};
  }
  if (const auto* label = std::get_if<Label>(&scalar)) {
    require_own(label->id, labels_.size(), "label", where);
    return {Class::label};
  }
  return {std::holds_alternative<double>(scalar) ? Class::real : Class::sink};
}

Match KernelState::check(const InstructionData& instruction) {
  std::size_t part_count = 0;
  for (const OperandData& operand : instruction.operands) {
    part_count += operand.parts.size();
  }
  std::vector<ScalarFacts>& parts = scratch_parts_;
  parts.clear();
  parts.reserve(part_count);  // The operands point into it.
  std::vector<OperandFacts>& operands = scratch_operands_;
  operands.clear();
  for (const OperandData& operand : instruction.operands) {
    for (const Scalar& part : operand.parts) {
      parts.push_back(facts_of(part, instruction.where));
    }
    operands.push_back(
        {operand.shape, std::span(parts).last(operand.parts.size()), operand.offset});
  }
  const Chain& mnemonic = instruction.mnemonic;
  auto verdict = check_instruction({mnemonic.op(), mnemonic.modifiers(), operands}, dialect());
  if (auto* violation = std::get_if<Violation>(&verdict)) {
    fail(std::move(*violation), instruction.where);
  }
  return std::get<Match>(verdict);
}

// A register or a variable, and `+offset` if there is one.
NodeId KernelState::write_name(const Scalar& scalar, std::int64_t offset) {
  NodeId name = NodeId::none;
  if (const auto* variable = std::get_if<Variable>(&scalar)) {
    name = writer_.name(variables_[variable->id.index]);
    offset += variable->offset;
  } else {
    name = writer_.name(registers_.all()[std::get<Reg>(scalar).id.index].name);
  }
  if (offset == 0) {
    return name;
  }
  return writer_.group(Kind::infix, {name, writer_.symbol("+"), writer_.integer(offset)});
}

NodeId KernelState::write_scalar(const Scalar& scalar, Type type) {
  if (const auto* negated = std::get_if<Negated>(&scalar)) {
    return writer_.group(Kind::unary, {writer_.symbol("!"), write_name(negated->reg, 0)});
  }
  if (const auto* integer = std::get_if<std::int64_t>(&scalar)) {
    const bool is_mask = is_bits(type) && *integer > 255;
    return is_mask ? writer_.token(Kind::integer, fmt::format("0x{:X}", *integer))
                   : writer_.integer(*integer);
  }
  if (const auto* real = std::get_if<double>(&scalar)) {
    return writer_.token(Kind::real, float_literal(*real, type));
  }
  if (const auto* builtin = std::get_if<Builtin>(&scalar)) {
    const std::string_view name = builtin->name;
    const std::size_t dot = name.find('.');
    const NodeId base = writer_.name(name.substr(0, dot));
    return dot == std::string_view::npos
               ? base
               : writer_.group(Kind::member, {base, writer_.word(name.substr(dot))});
  }
  if (const auto* label = std::get_if<Label>(&scalar)) {
    return writer_.name(labels_[label->id.index].name);
  }
  return std::holds_alternative<Sink>(scalar) ? writer_.name("_") : write_name(scalar, 0);
}

NodeId KernelState::write_vector(std::span<const Scalar> elements, Type type) {
  const NodeId vector = writer_.group(Kind::vector, {writer_.symbol("{")});
  for (const Scalar& element : elements) {
    writer_.append(vector, write_scalar(element, type));
    writer_.append(vector, writer_.symbol(&element == &elements.back() ? "}" : ","));
  }
  return vector;
}

NodeId KernelState::write_operand(const OperandData& operand, Type type) {
  const std::span<const Scalar> parts = operand.parts;
  switch (operand.shape) {
    case Shape::vector:
      return write_vector(parts, type);
    case Shape::pair:
      return writer_.group(Kind::infix, {write_scalar(parts[0], type), writer_.symbol("|"),
                                         write_scalar(parts[1], pred)});
    case Shape::address:
      return writer_.group(
          Kind::address,
          {writer_.symbol("["), write_name(parts[0], operand.offset), writer_.symbol("]")});
    case Shape::tensor:
      return writer_.group(Kind::address,
                           {writer_.symbol("["), write_name(parts[0], 0), writer_.symbol(","),
                            write_vector(parts.subspan(1), s32), writer_.symbol("]")});
    default:
      return write_scalar(parts[0], type);
  }
}

void KernelState::emit(const Instruction& value, std::optional<Guard> guard) {
  const InstructionData& instruction = value.data();
  const Match match = check(instruction);
  if (guard) {
    facts_of(guard->predicate, instruction.where);
  }
  mark_line(blame(instruction.where));

  const NodeId node = writer_.group(Kind::instruction);
  if (guard) {
    writer_.append(
        node, writer_.group(Kind::guard, {first_token(Kind::punctuation, "@"),
                                          guard->is_negated ? writer_.symbol("!") : NodeId::none,
                                          write_name(guard->predicate, 0)}));
  }
  writer_.append(node, first_token(Kind::name, spec::name_of(instruction.mnemonic.op())));
  for (const Mod mod : instruction.mnemonic.modifiers()) {
    writer_.append(node, writer_.word(spec::modifier(mod).text));
  }
  const std::vector<const spec::Operand*> wanted = match.operands();
  for (std::size_t i = 0; i < instruction.operands.size(); ++i) {
    const OperandData& operand = instruction.operands[i];
    if (i > 0) {
      writer_.append(node, writer_.symbol(","));
    }
    writer_.append(node, write_operand(operand, match.type_of(*wanted[i])));
    if (const auto* label = std::get_if<Label>(&operand.parts.front())) {
      std::optional<Location>& first_use = labels_[label->id.index].first_use;
      first_use = first_use.value_or(blame(instruction.where));
    }
  }
  writer_.append(node, writer_.symbol(";"));
  body_.push_back(node);
}

}  // namespace warpsmith::ptx
