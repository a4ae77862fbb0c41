#include "interp/ptx/decoder.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "interp/ptx/lanes.hpp"
#include "ptx/ir/constant.hpp"
#include "ptx/ir/words.hpp"
#include "support/bits.hpp"
#include "support/register_types.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::interp {
namespace {

using Class = Symbol::Class;
using ptx::Kind;
using ptx::Node;

bool is_literal_of(const ptx::Constant& constant, Type type) {
  return constant.is_integer() ? !is_float(type) && type != b128
                               : type == f32 || type == b32 || type == f64 || type == b64;
}

}  // namespace

void Decoder::unsupported(std::string_view what) const {
  const std::string spelling = ptx::InstructionView(view_.node).spelling();
  throw Error(FindingKind::unsupported,
              what.empty() ? fmt::format("the CPU device cannot run '{}'", spelling)
                           : fmt::format("the CPU device cannot run '{}' with {}", spelling, what));
}

void Decoder::invalid(Node node, std::string message) const {
  const bool is_named = node.kind() == Kind::name;
  throw Error(FindingKind::operand, is_named
                                        ? fmt::format("'{}' {}", node.text(), message)
                                        : fmt::format("operand {} {}", next_operand_, message));
}

Action Decoder::finish(Action action) {
  if (!view_.modifiers.empty()) {
    unsupported(fmt::format("the modifier .{}", view_.modifiers.front()));
  }
  if (has_operand()) {
    unsupported(count_of(view_.operands.size(), "operand"));
  }
  if (indexing_.empty()) {
    return action;
  }
  indexing_.push_back(std::move(action));
  return [parts = std::move(indexing_)](Execution& execution) {
    for (const Action& part : parts) {
      part(execution);
    }
  };
}

bool Decoder::has(std::string_view modifier) const {
  return std::ranges::find(view_.modifiers, modifier) != view_.modifiers.end();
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

std::string_view Decoder::take_if(const std::function<bool(std::string_view)>& test) {
  const auto found = std::ranges::find_if(view_.modifiers, test);
  const std::string_view modifier = found == view_.modifiers.end() ? "" : *found;
  take(modifier);
  return modifier;
}

Type Decoder::take_type(bool (*allowed)(Type)) {
  const std::optional<Type> type = type_named(take_if([&](std::string_view modifier) {
    const std::optional<Type> named = type_named(modifier);
    return named && allowed(*named);
  }));
  if (!type) {
    unsupported();
  }
  return *type;
}

SpaceModifier Decoder::take_space() {
  const std::string_view name =
      take_if([](std::string_view modifier) { return ptx::space_named(modifier).has_value(); });
  const bool is_in_frame =
      name == "param::func" || (name == "param" && !symbols_.is_in_kernel() && opcode() == "ld");
  return {is_in_frame ? Space::local : ptx::space_named(name).value_or(Space::generic),
          name == "shared::cluster"};
}

Node Decoder::next_operand() {
  if (!has_operand()) {
    unsupported("only " + count_of(view_.operands.size(), "operand"));
  }
  return view_.operands[next_operand_++];
}

bool Decoder::next_is(Kind kind) const {
  return has_operand() && view_.operands[next_operand_].kind() == kind;
}

bool Decoder::next_is_predicate() const {
  if (!next_is(Kind::name)) {
    return next_is(Kind::unary) && view_.operands[next_operand_].child("!");
  }
  const ptx::Symbol* declared = symbols_.declaration_of(view_.operands[next_operand_]);
  return declared != nullptr && declared->variable && declared->variable->type == pred;
}

std::size_t Decoder::next_vector_size() const {
  if (!next_is(Kind::name)) {
    return next_is(Kind::vector) ? ptx::items(view_.operands[next_operand_]).size() : 0;
  }
  const ptx::Symbol* declared = symbols_.declaration_of(view_.operands[next_operand_]);
  const int width = declared != nullptr && declared->variable && declared->variable->is_register
                        ? declared->variable->vector_width
                        : 1;
  return width > 1 ? width : 0;
}

Symbol Decoder::resolve(Node name) {
  const bool is_member = name.kind() == Kind::member;
  const Node stem = is_member ? name.first() : name;
  if (stem.kind() != Kind::name) {
    unsupported(fmt::format("an expression for operand {}", next_operand_));
  }
  const ptx::Symbol* declared = symbols_.declaration_of(stem);
  if (declared == nullptr) {
    const std::string text = fmt::format("{}{}", stem.text(), is_member ? name.last().text() : "");
    const std::optional<Symbol> special = symbols_.find_special(text);
    if (!special) {
      unsupported(
          fmt::format("'{}', which is neither declared nor a supported special register", text));
    }
    facts_.reads_clock |= special->slot == Slot::clock || special->slot == Slot::clock + 1;
    return *special;
  }
  if (!declared->variable && declared->of != ptx::Symbol::Class::function) {
    invalid(stem, "is a label, not a value");
  }
  Symbol symbol = symbols_.find(stem, *declared);
  if (is_member) {
    const std::size_t index = ptx::component_index(name.last().text()).value_or(symbol.parts);
    if (symbol.of != Class::reg || index >= symbol.parts) {
      invalid(stem, fmt::format("has no part {}", name.last().text()));
    }
    symbol.slot = symbol.slot + index;
    symbol.parts = 1;
  }
  return symbol;
}

Slot Decoder::register_slot(Node node, Type type, Width width, bool is_written) {
  const Symbol symbol = resolve(node);
  const int spare = size_of(symbol.type) - size_of(type);
  if (symbol.of != Class::reg || spare < 0 || (spare > 0 && width == Width::exact)) {
    invalid(node, fmt::format("must be a register that holds {}", to_string(type)));
  }
  facts_.registers.push_back({symbol.slot, is_written, type, node.id()});
  return symbol.slot;
}

Slot Decoder::source_slot(Node node, Type type, Width width) {
  if (const std::optional<ptx::Constant> constant = ptx::evaluate(node)) {
    if (!is_literal_of(*constant, type)) {
      invalid(node, fmt::format("is not a literal of type {}", to_string(type)));
    }
    return symbols_.constant(constant->bits_as(type));
  }
  const Symbol symbol = resolve(node);
  return symbol.of != Class::reg && type != b128 ? symbol.slot : register_slot(node, type, width);
}

Slot Decoder::destination_slot(Node node, Type type, Width width) {
  if (node.text() == "_") {
    return type == b128 ? symbols_.new_slots(2) : Slot::sink;
  }
  return register_slot(node, type, width, true);
}

std::vector<Node> Decoder::elements(Node operand, std::size_t count) const {
  std::vector<Node> nodes =
      operand.kind() == Kind::vector ? ptx::items(operand) : std::vector{operand};
  if (nodes.size() != count) {
    invalid(operand, fmt::format("must have {}", count_of(count, "element")));
  }
  return nodes;
}

std::vector<Slot> Decoder::slots(Type type, std::size_t count, Width width, bool is_written) {
  const bool is_vector_register = next_is(Kind::name) && next_vector_size() == count;
  const Node operand = next_operand();
  std::vector<Slot> found;
  found.reserve(count);
  if (is_vector_register) {
    const Slot first = register_slot(operand, type, width, is_written);
    found.push_back(first);
    for (std::size_t i = 1; i < count; ++i) {
      found.push_back(first + i);
      facts_.registers.push_back({first + i, is_written, type, operand.id()});
    }
    return found;
  }
  for (const Node node : elements(operand, count)) {
    found.push_back(is_written ? destination_slot(node, type, width)
                               : source_slot(node, type, width));
  }
  return found;
}

Slot Decoder::source(Type type, Width width) {
  return sources(type, 1, width)[0];
}

Slot Decoder::destination(Type type, Width width) {
  return destinations(type, 1, width)[0];
}

std::vector<Slot> Decoder::sources(Type type, std::size_t count, Width width) {
  return slots(type, count, width, false);
}

std::vector<Slot> Decoder::destinations(Type type, std::size_t count, Width width) {
  return slots(type, count, width, true);
}

std::pair<Slot, Slot> Decoder::destination_pair(Type type) {
  const Node node = next_operand();
  if (node.kind() != Kind::infix || ptx::items(node).size() != 2 || !node.child("|")) {
    return {destination_slot(node, type, Width::exact), Slot::sink};
  }
  return {destination_slot(node.first(), type, Width::exact),
          destination_slot(node.last(), pred, Width::exact)};
}

// Handles `variable`, `variable+4` and `variable[1]`.
std::optional<AddressOperand> Decoder::variable_address(Node node) {
  const bool is_indexed = node.kind() == Kind::subscript;
  const std::optional<ptx::Displacement> sum = ptx::displacement(is_indexed ? node.first() : node);
  if (!sum || sum->base.kind() != Kind::name) {
    return std::nullopt;
  }
  const Symbol base = resolve(sum->base);
  if (base.of != Class::variable) {
    return std::nullopt;
  }
  AddressOperand address = is_indexed ? indexed_address(base, node.first().next())
                                      : AddressOperand{{base.space}, base.slot, sum->offset};
  address.array = symbols_.array_at(*symbols_.declaration_of(sum->base), address.offset);
  facts_.array = address.array;
  return address;
}

// An index counts elements. It is a constant, a register, or a register plus a constant.
AddressOperand Decoder::indexed_address(const Symbol& array, Node subscript) {
  const std::vector<Node> inside = ptx::items(subscript);
  const std::optional<ptx::Displacement> index =
      inside.size() == 1 && !subscript.next() ? ptx::displacement(inside[0]) : std::nullopt;
  if (!index) {
    unsupported("an array index that is not a register or a constant");
  }
  const auto size = static_cast<std::uint64_t>(size_of(array.type));
  const auto offset = static_cast<std::int64_t>(static_cast<std::uint64_t>(index->offset) * size);
  if (!index->base) {
    return {{array.space}, array.slot, offset};
  }
  const int bytes = size_of(resolve(index->base).type);
  const Slot counted = register_slot(index->base, bits_type(std::max(bytes, 1)), Width::exact);
  const Slot sum = symbols_.new_slots(1);
  indexing_.push_back(for_lanes(
      [=](Bits base, Bits i) {
        return base + static_cast<Bits>(sign_extended(i, 8 * bytes)) * size;
      },
      sum, array.slot, counted));
  return {{array.space}, sum, offset};
}

AddressOperand Decoder::source_with_offset(Type type) {
  const Node node = elements(next_operand(), 1)[0];
  if (const std::optional<AddressOperand> address = variable_address(node)) {
    return *address;
  }
  const std::optional<ptx::Displacement> sum = ptx::displacement(node);
  if (sum && sum->base) {
    return {{}, source_slot(sum->base, type, Width::exact), sum->offset};
  }
  return {{}, source_slot(node, type, Width::exact), 0};
}

Decoder::Part Decoder::source_part() {
  Node node = next_operand();
  const bool is_negated = node.kind() == Kind::unary && node.child("-") && !ptx::evaluate(node);
  node = is_negated ? node.last() : node;
  if (node.kind() != Kind::member) {
    return {source_slot(node, b32, Width::exact), {}, is_negated};
  }
  return {source_slot(node.first(), b32, Width::exact), node.last().text().substr(1), is_negated};
}

Decoder::Part Decoder::destination_part() {
  const Node node = next_operand();
  if (node.kind() != Kind::member) {
    return {destination_slot(node, b32, Width::exact), {}, false};
  }
  return {destination_slot(node.first(), b32, Width::exact), node.last().text().substr(1), false};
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
  const bool is_bracketed = node.kind() == Kind::address && parts.size() == 1;
  if (std::optional<AddressOperand> address = variable_address(is_bracketed ? parts[0] : node)) {
    const bool is_call_parameter = in.space == Space::param && address->in.space == Space::local;
    if (in.space != Space::generic && in.space != address->in.space && !is_call_parameter) {
      invalid(node, fmt::format("is not in the .{} space", ptx::space_name(in.space)));
    }
    address->in.may_be_remote = in.may_be_remote;
    return *address;
  }
  const std::optional<ptx::Displacement> sum =
      is_bracketed ? ptx::displacement(parts[0]) : std::nullopt;
  if (!sum) {
    invalid(node, "must be an address, such as [base+8]");
  }
  const bool is_wide = in.space == Space::global || in.space == Space::generic;
  return {in,
          sum->base ? register_slot(sum->base, is_wide ? u64 : u32, Width::at_least) : Slot::zero,
          sum->offset};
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

std::uint32_t Decoder::step_of(Node label) const {
  const std::optional<std::uint32_t> step = symbols_.step_of_label(label);
  if (!step) {
    invalid(label, "must be a label");
  }
  return *step;
}

std::uint32_t Decoder::label() {
  return step_of(next_operand());
}

std::vector<std::uint32_t> Decoder::label_list() {
  const Node node = next_operand();
  const ptx::Symbol* list = symbols_.declaration_of(node);
  if (list == nullptr || list->of != ptx::Symbol::Class::branch_targets) {
    invalid(node, "must name a .branchtargets list");
  }
  std::vector<std::uint32_t> steps;
  for (const Node target : ptx::items(list->declaration)) {
    if (target.kind() != Kind::word) {
      steps.push_back(step_of(target));
    }
  }
  return steps;
}

std::vector<Passed> Decoder::passed_list(bool is_written) {
  std::vector<Passed> list;
  for (const Node node : ptx::items(next_operand())) {
    if (const std::optional<ptx::Constant> constant =
            is_written ? std::nullopt : ptx::evaluate(node)) {
      list.push_back({symbols_.constant(constant->bits), 8, 1});
    } else if (node.text() == "_") {
      list.push_back({Slot::sink, 8, 1});
    } else {
      const Symbol symbol = resolve(node);
      if (symbol.of != Class::reg &&
          (symbol.of != Class::variable || symbol.space != Space::local)) {
        invalid(node, "must be a register, or a .param variable of this call");
      }
      list.push_back(as_passed(symbol));
      for (std::uint32_t i = 0; symbol.of == Class::reg && i < symbol.parts; ++i) {
        facts_.registers.push_back({symbol.slot + i, is_written, symbol.type, node.id()});
      }
    }
  }
  return list;
}

}  // namespace warpsmith::interp
