// Checks a kernel's statements and writes them into the IR.
#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "ptx/builder/state.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::ptx {
namespace {

using Class = ScalarFacts::Class;

// Returns the callee's formal parameters, given the operands of a call.
std::span<const Storage> formals_of(std::span<const OperandFacts> operands) {
  const Prototype* prototype = nullptr;
  for (const OperandFacts& operand : operands) {
    prototype = operand.shape == Shape::list ? prototype : operand.parts[0].prototype;
  }
  return prototype == nullptr ? std::span<const Storage>() : prototype->parameters;
}

bool is_clean(const Verdict& verdict) {
  return verdict.match && !verdict.violation;
}

// An open version may still rise, so it must not admit a form that a later version removes.
Verdict check_at_least_version(const InstructionFacts& facts, ModuleState& module) {
  Verdict verdict = check_instruction(facts, module.dialect());
  if (!module.has_open_version() ||
      (is_clean(verdict) && verdict.match->form->retired == nullptr)) {
    return verdict;
  }
  verdict = check_instruction(facts, module.newest_dialect());
  if (is_clean(verdict)) {
    module.raise_version(
        [&](Dialect dialect) { return is_clean(check_instruction(facts, dialect)); });
  }
  return verdict;
}

}  // namespace

NodeId FunctionState::first_token(Kind kind, std::string_view text) {
  const NodeId token = writer_.token(kind, text, pending_comments_);
  pending_comments_.clear();
  return token;
}

void FunctionState::comment(std::string_view text) {
  for (const std::string_view line : split(text, '\n')) {
    std::string plain(trim(line));
    // ptxas refuses a file with any character outside ASCII, even in a comment.
    std::ranges::replace_if(plain, [](char c) { return (c < ' ' && c != '\t') || c > '~'; }, '?');
    pending_comments_ += fmt::format("\n// {}\n", plain);
  }
}

void FunctionState::mark_line(Location where) {
  const bool is_marked =
      where.line == marked_line_.line && std::string_view(where.file) == marked_line_.file;
  if (is_marked || !module_.options.line_info) {
    return;
  }
  marked_line_ = where;
  statements().push_back(writer_.group(
      Kind::directive,
      {first_token(Kind::word, ".loc"), writer_.integer(module_.file_number(where.file)),
       writer_.integer(where.line), writer_.integer(0)}));
}

void FunctionState::add_pragma(std::string_view text, Location where) {
  require_string(text, blame(where));
  const NodeId pragma = writer_.pragma(text);
  module_.require_directive(pragma, spec::Place::body, blame(where));
  statements().push_back(pragma);
}

ScalarFacts FunctionState::facts_of(const Scalar& scalar, Location where) {
  if (const auto* reg = std::get_if<Reg>(&scalar)) {
    return {Class::reg, info(*reg, where).declared};
  }
  if (const auto* negated = std::get_if<Negated>(&scalar)) {
    return {.of = Class::reg, .type = info(negated->reg, where).declared, .sign = '!'};
  }
  if (const auto* integer = std::get_if<std::int64_t>(&scalar)) {
    return {.of = Class::integer, .value = *integer};
  }
  if (const auto* builtin = std::get_if<Builtin>(&scalar)) {
    std::string_view name = builtin->name;
    const std::string_view component = cut(name, ".");
    const spec::SpecialRegister* special = spec::find_special_register(name);
    if (special == nullptr || component.size() != (special->has_components ? 1 : 0) ||
        component.find_first_not_of("xyz") == 0) {
      fail(FindingKind::operand, fmt::format("{} is not a special register", builtin->name), where);
    }
    return {.of = Class::special, .type = special->type, .name = name};
  }
  if (const auto* variable = std::get_if<Variable>(&scalar)) {
    const VariableInfo& found = info(*variable, where);
    if (variable->space == Space::shared) {
      note_use_of_shared(*variable);
    }
    return {.of = found.opaque_type.empty() ? Class::variable : Class::opaque,
            .space = variable->space,
            .role = found.role,
            .name = found.opaque_type,
            .storage = &found.storage};
  }
  if (const auto* label = std::get_if<Label>(&scalar)) {
    require_own(label->id, labels_.size(), "label", where);
    return {.of = labels_[label->id.index].of, .prototype = &labels_[label->id.index].prototype};
  }
  if (const auto* function = std::get_if<Function>(&scalar)) {
    return {.of = Class::function, .prototype = &info(*function, where).prototype};
  }
  return {std::holds_alternative<Sink>(scalar) ? Class::sink : Class::any_real};
}

Match FunctionState::check(const InstructionData& instruction, bool is_guarded) {
  std::size_t part_count = 0;
  for (const OperandData& operand : instruction.operands) {
    part_count += operand.parts.size();
  }
  std::vector<ScalarFacts>& parts = scratch_parts_;
  parts.clear();
  parts.reserve(part_count);  // The operands point into `parts`, so it must not reallocate.
  std::vector<OperandFacts>& operands = scratch_operands_;
  operands.clear();
  for (const OperandData& operand : instruction.operands) {
    for (const Scalar& part : operand.parts) {
      parts.push_back(facts_of(part, instruction.where));
    }
    if (operand.shape == Shape::scalar) {
      parts.back().selector = operand.selector;
      parts.back().sign = operand.is_negative ? '-' : parts.back().sign;
    }
    operands.push_back({operand.shape, std::span(parts).last(operand.parts.size()), operand.offset,
                        operand.handles});
  }
  const Chain& mnemonic = instruction.mnemonic;
  Verdict verdict =
      check_at_least_version({mnemonic.op(), mnemonic.modifiers(), operands, is_guarded}, module_);
  if (module_.options.is_strict ? !is_clean(verdict) : !verdict.match) {
    Violation violation = std::move(verdict.violation).value_or(Violation());
    throw Error(Diagnostic{.kind = violation.kind,
                           .message = std::move(violation.message),
                           .file = blame(instruction.where).file,
                           .line = blame(instruction.where).line,
                           .notes = std::move(violation.notes)});
  }
  return verdict.match.value();
}

// Writes a register or a variable, followed by `+offset` if that is nonzero.
NodeId FunctionState::write_name(const Scalar& scalar, std::int64_t offset) {
  if (const auto* variable = std::get_if<Variable>(&scalar)) {
    return writer_.displaced(info(*variable, {}).name, offset + variable->offset);
  }
  const RegisterFile::Register& reg = registers_.all()[std::get<Reg>(scalar).id.index];
  if (reg.vector_width == 0) {
    return offset == 0 ? writer_.repeated(reg.first_token, Kind::name, reg.name)
                       : writer_.displaced(reg.name, offset);
  }
  constexpr std::array components = {".x", ".y", ".z", ".w"};
  return writer_.group(Kind::member,
                       {writer_.name(reg.name), writer_.word(components.at(reg.component))});
}

NodeId FunctionState::write_scalar(const Scalar& scalar, Type type) {
  if (const auto* negated = std::get_if<Negated>(&scalar)) {
    return writer_.group(Kind::unary, {writer_.symbol("!"), write_name(negated->reg, 0)});
  }
  if (const auto* integer = std::get_if<std::int64_t>(&scalar)) {
    const bool is_mask = is_bits(type) && *integer > 255;
    return is_mask ? writer_.token(Kind::integer, fmt::format("0x{:X}", *integer))
                   : writer_.integer(*integer);
  }
  if (const auto* single = std::get_if<float>(&scalar)) {
    return size_of(type) == 8 ? writer_.real(*single, type) : writer_.single(*single);
  }
  if (const auto* real = std::get_if<double>(&scalar)) {
    return writer_.real(*real, type);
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
  if (const auto* function = std::get_if<Function>(&scalar)) {
    return writer_.name(info(*function, {}).name);
  }
  return std::holds_alternative<Sink>(scalar) ? writer_.name("_") : write_name(scalar, 0);
}

// A vector that lists all the components of a vector register in order is written as that
// register's name.
NodeId FunctionState::write_vector(std::span<const Scalar> elements, Type type) {
  const auto* first = std::get_if<Reg>(elements.data());
  const RegisterFile::Register* whole =
      first == nullptr ? nullptr : &registers_.all()[first->id.index];
  bool is_whole = whole != nullptr && whole->component == 0 &&
                  std::cmp_equal(whole->vector_width, elements.size());
  for (std::size_t i = 1; is_whole && i < elements.size(); ++i) {
    const auto* reg = std::get_if<Reg>(&elements[i]);
    is_whole = reg != nullptr && reg->id.index == first->id.index + i;
  }
  if (is_whole) {
    return writer_.name(whole->name);
  }
  scratch_nodes_.clear();
  for (const Scalar& element : elements) {
    scratch_nodes_.push_back(write_scalar(element, type));
  }
  return writer_.bracketed(Kind::vector, "{}", scratch_nodes_);
}

NodeId FunctionState::write_arguments(std::span<const Scalar> arguments,
                                      std::span<const Storage> formals) {
  scratch_nodes_.clear();
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    scratch_nodes_.push_back(
        write_scalar(arguments[i], i < formals.size() ? formals[i].type : f32));
  }
  return writer_.bracketed(Kind::list, "()", scratch_nodes_);
}

NodeId FunctionState::write_operand(const OperandData& operand, Type type) {
  const std::span<const Scalar> parts = operand.parts;
  switch (operand.shape) {
    case Shape::vector:
      return write_vector(parts, type);
    case Shape::pair:
      return writer_.group(Kind::infix,
                           {parts.size() == 2 ? write_scalar(parts[0], type)
                                              : write_vector(parts.first(parts.size() - 1), type),
                            writer_.symbol("|"), write_scalar(parts.back(), pred)});
    case Shape::address:
      return writer_.bracketed(Kind::address, "[]",
                               std::array{write_name(parts[0], operand.offset)});
    case Shape::tensor: {
      std::vector<NodeId> inside;
      for (const Scalar& handle : parts.first(operand.handles)) {
        inside.push_back(write_name(handle, 0));
      }
      inside.push_back(write_vector(parts.subspan(operand.handles), type));
      return writer_.bracketed(Kind::address, "[]", inside);
    }
    case Shape::list:
      return write_arguments(parts, formals_of(scratch_operands_));
    case Shape::scalar:
      break;
  }
  NodeId node = write_scalar(parts[0], type);
  if (!operand.selector.empty()) {
    node = writer_.group(Kind::member, {node, writer_.word("." + operand.selector)});
  }
  return operand.is_negative ? writer_.group(Kind::unary, {writer_.symbol("-"), node}) : node;
}

void FunctionState::emit(const Instruction& value, std::optional<Guard> guard) {
  const InstructionData& instruction = value.data();
  const Match match = check(instruction, guard.has_value());
  check_formats(instruction, match);
  if (guard) {
    info(guard->predicate, instruction.where);
  }
  for (const OperandData& operand : instruction.operands) {
    const Scalar* first = operand.parts.data();
    const auto* base = operand.shape == Shape::address ? std::get_if<Reg>(first) : nullptr;
    if (base != nullptr && info(*base, instruction.where).vector_width != 0) {
      fail(FindingKind::operand,
           "a part of a vector register cannot be an address: move it to a register",
           instruction.where);
    }
    if (const auto* label = std::get_if<Label>(first)) {
      use(*label, instruction.where);
    }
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
  for (std::size_t i = 0; i < instruction.operands.size(); ++i) {
    if (i > 0) {
      writer_.append(node, writer_.symbol(","));
    }
    writer_.append(node,
                   write_operand(instruction.operands[i], match.type_of(*match.operands.at(i))));
  }
  writer_.append(node, writer_.symbol(";"));
  statements().push_back(node);
}

}  // namespace warpsmith::ptx
