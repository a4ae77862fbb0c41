#include "interp/ptx/decoder.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "ptx/ir/constant.hpp"
#include "ptx/ir/words.hpp"
#include "support/text.hpp"

namespace warpsmith::interp {
namespace {

using Class = Symbol::Class;
using ptx::Kind;
using ptx::Node;

// A float literal takes the width of the instruction that uses it.
std::optional<std::uint64_t> literal_bits(const ptx::Constant& constant, Type type) {
  if (constant.is_integer()) {
    if (type == pred) {
      return constant.bits != 0 ? 1 : 0;
    }
    return is_float(type) ? std::nullopt : std::optional(constant.bits);
  }
  if (type == f32 || type == b32) {
    const bool is_exact = constant.of == ptx::Constant::Class::single;
    return is_exact ? constant.bits : encode_float(f32, constant.real());
  }
  if (type == f64 || type == b64) {
    return std::bit_cast<std::uint64_t>(constant.real());
  }
  return std::nullopt;
}

}  // namespace

void Decoder::unsupported(std::string_view what) const {
  const std::string spelling = ptx::InstructionView(view_.node).spelling();
  throw Error("unsupported",
              what.empty() ? fmt::format("the CPU device cannot run '{}'", spelling)
                           : fmt::format("the CPU device cannot run '{}' with {}", spelling, what));
}

void Decoder::invalid(Node node, std::string message) const {
  const bool is_named = node.kind() == Kind::name;
  throw Error("operand", is_named ? fmt::format("'{}' {}", node.text(), message)
                                  : fmt::format("operand {} {}", next_operand_, message));
}

void Decoder::finish() const {
  if (!view_.modifiers.empty()) {
    unsupported(fmt::format("the modifier .{}", view_.modifiers.front()));
  }
  if (has_operand()) {
    unsupported(count_of(view_.operands.size(), "operand"));
  }
}

bool Decoder::take(std::string_view modifier) {
  const auto found = std::ranges::find(view_.modifiers, modifier);
  if (found == view_.modifiers.end()) {
    return false;
  }
  view_.modifiers.erase(found);
  return true;
}

std::string_view Decoder::take_any(Words choices) {
  const auto* found =
      std::ranges::find_if(choices, [&](std::string_view word) { return take(word); });
  return found == choices.end() ? "" : *found;
}

std::string_view Decoder::require_any(Words choices) {
  const std::string_view found = take_any(choices);
  if (found.empty()) {
    unsupported();
  }
  return found;
}

std::string_view Decoder::require_prefixed(std::string_view prefix) {
  for (const std::string_view modifier : view_.modifiers) {
    if (modifier.starts_with(prefix)) {
      take(modifier);
      return modifier.substr(prefix.size());
    }
  }
  unsupported();
}

Type Decoder::take_type(bool (*allowed)(Type)) {
  for (const std::string_view modifier : view_.modifiers) {
    if (const std::optional<Type> type = type_named(modifier); type && allowed(*type)) {
      take(modifier);
      return *type;
    }
  }
  unsupported();
}

SpaceModifier Decoder::take_space() {
  for (const std::string_view modifier : view_.modifiers) {
    const std::optional<Space> space = ptx::space_named(modifier);
    if (space == Space::global || space == Space::shared || space == Space::param) {
      take(modifier);
      return {*space, modifier == "shared::cluster"};
    }
  }
  return {};
}

Node Decoder::next_operand() {
  if (!has_operand()) {
    unsupported("only " + count_of(view_.operands.size(), "operand"));
  }
  return view_.operands[next_operand_++];
}

bool Decoder::next_is_vector() const {
  return has_operand() && view_.operands[next_operand_].kind() == Kind::vector;
}

std::size_t Decoder::next_vector_size() const {
  return ptx::items(view_.operands.at(next_operand_)).size();
}

Symbol Decoder::resolve(Node name) {
  if (name.kind() != Kind::name && name.kind() != Kind::member) {
    invalid(name, "must be a name");
  }
  const std::string text = name.is_token()
                               ? std::string(name.text())
                               : fmt::format("{}{}", name.first().text(), name.last().text());
  const std::optional<Symbol> symbol = symbols_.find(text);
  if (!symbol) {
    unsupported(
        fmt::format("'{}', which is neither declared nor a special register that it has", text));
  }
  if (symbol->of == Class::unsupported) {
    unsupported(
        fmt::format("'{}': it has scalar registers, parameters and shared variables only", text));
  }
  return *symbol;
}

Slot Decoder::register_slot(Node node, Type type, Width width) {
  const Symbol symbol = resolve(node);
  const int spare = size_of(symbol.type) - size_of(type);
  if (symbol.of != Class::reg || spare < 0 || (spare > 0 && width == Width::exact)) {
    invalid(node, fmt::format("must be a register that holds {}", to_string(type)));
  }
  return symbol.slot;
}

Slot Decoder::source_slot(Node node, Type type, Width width) {
  if (const std::optional<ptx::Constant> constant = ptx::evaluate(node)) {
    const std::optional<std::uint64_t> bits = literal_bits(*constant, type);
    if (!bits) {
      invalid(node, fmt::format("is not a literal of type {}", to_string(type)));
    }
    return symbols_.constant(*bits);
  }
  const Symbol symbol = resolve(node);
  const bool is_fixed = symbol.of == Class::special || symbol.of == Class::variable;
  return is_fixed ? symbol.slot : register_slot(node, type, width);
}

Slot Decoder::destination_slot(Node node, Type type, Width width) {
  return node.text() == "_" ? Slot::sink : register_slot(node, type, width);
}

std::vector<Node> Decoder::elements(Node operand, std::size_t count) const {
  std::vector<Node> nodes =
      operand.kind() == Kind::vector ? ptx::items(operand) : std::vector{operand};
  if (nodes.size() != count) {
    invalid(operand, fmt::format("must have {}", count_of(count, "element")));
  }
  return nodes;
}

Slot Decoder::source(Type type, Width width) {
  return sources(type, 1, width)[0];
}

Slot Decoder::destination(Type type, Width width) {
  return destinations(type, 1, width)[0];
}

std::vector<Slot> Decoder::sources(Type type, std::size_t count, Width width) {
  std::vector<Slot> slots;
  for (const Node node : elements(next_operand(), count)) {
    slots.push_back(source_slot(node, type, width));
  }
  return slots;
}

std::vector<Slot> Decoder::destinations(Type type, std::size_t count, Width width) {
  std::vector<Slot> slots;
  for (const Node node : elements(next_operand(), count)) {
    slots.push_back(destination_slot(node, type, width));
  }
  return slots;
}

std::pair<Slot, Slot> Decoder::destination_pair(Type type) {
  const Node node = next_operand();
  if (node.kind() != Kind::infix || ptx::items(node).size() != 2 || !node.child("|")) {
    return {destination_slot(node, type, Width::exact), Slot::sink};
  }
  return {destination_slot(node.first(), type, Width::exact),
          destination_slot(node.last(), pred, Width::exact)};
}

std::pair<Slot, std::int64_t> Decoder::source_with_offset(Type type) {
  const Node node = elements(next_operand(), 1)[0];
  const std::optional<ptx::Displacement> sum = ptx::displacement(node);
  if (sum && sum->base) {
    return {source_slot(sum->base, type, Width::exact), sum->offset};
  }
  return {source_slot(node, type, Width::exact), 0};
}

Predicate Decoder::guard() {
  if (!view_.guard) {
    return {};
  }
  return {register_slot(view_.guard, pred, Width::exact), view_.guard_is_negated};
}

Predicate Decoder::predicate() {
  const Node node = next_operand();
  const bool is_negated = node.kind() == Kind::unary && node.child("!");
  return {source_slot(is_negated ? node.last() : node, pred, Width::exact), is_negated};
}

std::int64_t Decoder::literal() {
  const Node node = next_operand();
  const std::optional<ptx::Constant> constant = ptx::evaluate(node);
  if (!constant || !constant->is_integer()) {
    invalid(node, "must be a constant integer");
  }
  return constant->integer();
}

AddressOperand Decoder::address(SpaceModifier in) {
  const Node node = next_operand();
  const std::vector<Node> parts = ptx::items(node);
  const bool is_address = node.kind() == Kind::address && parts.size() == 1;
  const std::optional<ptx::Displacement> sum =
      is_address ? ptx::displacement(parts[0]) : std::nullopt;
  if (!sum) {
    invalid(node, "must be an address, such as [base+8]");
  }
  if (!sum->base) {
    return {in, Slot::zero, sum->offset};
  }
  const Symbol base = resolve(sum->base);
  if (base.of != Class::variable) {
    const bool is_wide = in.space == Space::global || in.space == Space::generic;
    return {in, register_slot(sum->base, is_wide ? u64 : u32, Width::at_least), sum->offset};
  }
  if (in.space != Space::generic && in.space != base.space) {
    invalid(sum->base, fmt::format("is not in the .{} space", ptx::space_name(in.space)));
  }
  return {{base.space, in.may_be_remote}, base.slot, sum->offset};
}

std::pair<Slot, std::vector<Slot>> Decoder::tensor(std::size_t rank) {
  const Node node = next_operand();
  const std::vector<Node> parts = ptx::items(node);
  if (node.kind() != Kind::address || parts.size() != 2) {
    invalid(node, "must be a tensor map and coordinates, such as [map, {x, y}]");
  }
  std::vector<Slot> coordinates;
  for (const Node coordinate : elements(parts[1], rank)) {
    coordinates.push_back(source_slot(coordinate, s32, Width::exact));
  }
  return {register_slot(parts[0], u64, Width::exact), coordinates};
}

std::uint32_t Decoder::label() {
  const Node node = next_operand();
  const Symbol symbol = resolve(node);
  if (symbol.of != Class::label) {
    invalid(node, "must be a label");
  }
  return symbol.step;
}

}  // namespace warpsmith::interp
