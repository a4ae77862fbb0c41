// An instruction as a builder call.
#include <algorithm>
#include <bit>
#include <utility>

#include <fmt/core.h>

#include "ptx/checker/checker.hpp"
#include "ptx/checker/modifiers.hpp"
#include "ptx/ir/constant.hpp"
#include "ptx/ir/words.hpp"
#include "ptx/lift/lifting.hpp"
#include "support/bits.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::ptx {
namespace {

class OperandLifter {
 public:
  explicit OperandLifter(const Lifting& lifting) : lifting_(lifting) {}

  std::string operand(Node node) const {
    if (std::optional<std::string> constant = lift_constant(node);
        constant && node.kind() != Kind::list) {
      return *constant;
    }
    switch (node.kind()) {
      case Kind::name:
        return name(node);
      case Kind::member:
        return member(node);
      case Kind::unary:
        return negated(node);
      case Kind::vector:
        return vector(node);
      case Kind::address:
        return address(node);
      case Kind::list:
        return is_call ? fmt::format("ptx::list({{{}}})", each(items(node)))
                       : operand(items(node).at(0));
      case Kind::subscript:
        return element(node, false);
      default:
        return infix(node);
    }
  }

  // Lifts `table[3]`, as an address or as a variable.
  std::string element(Node node, bool is_address) const {
    const std::optional<Constant> index = evaluate(items(node.last()).at(0));
    if (!index) {
      cannot_lift(node, "an array indexed by a register");
    }
    const VariableView& array = *lifting_.symbols.find(node.first())->variable;
    const std::int64_t offset =
        index->integer() * size_of(array.type.value_or(b8)) * array.vector_width;
    return is_address ? memory(node.first(), offset) : displaced(node.first(), offset);
  }

  bool is_call = false;

 private:
  std::string each(std::span<const Node> nodes) const {
    std::vector<std::string> texts;
    texts.reserve(nodes.size());
    for (const Node node : nodes) {
      texts.push_back(operand(node));
    }
    return join(texts, ", ");
  }

  bool is_vector_register(Node node) const {
    const Symbol* symbol = lifting_.symbols.find(node);
    return symbol != nullptr && symbol->is_register() && symbol->variable->vector_width > 1;
  }

  std::string name(Node node) const {
    const spec::SpecialRegister* special = spec::find_special_register(node.text());
    if (lifting_.symbols.find(node) == nullptr && special != nullptr && special->has_components) {
      cannot_lift(node, "a special register as a whole vector");
    }
    if (is_call && is_vector_register(node)) {
      cannot_lift(node, "a vector register in a call");
    }
    return lifting_.name(node);
  }

  std::string member(Node node) const {
    const Node base = node.first();
    const std::string_view word = node.last().text();
    const std::optional<std::size_t> component = component_index(word);
    if (base.kind() != Kind::name) {
      cannot_lift(node.last(), word);
    }
    if (!component) {
      return fmt::format("ptx::part({}, \"{}\")", lifting_.name(base), word.substr(1));
    }
    const Symbol* symbol = lifting_.symbols.find(base);
    if (std::cmp_greater_equal(*component,
                               symbol == nullptr ? 3 : symbol->variable->vector_width)) {
      cannot_lift(node, "a part that this vector does not have");
    }
    return symbol == nullptr ? fmt::format("{}.{}", lifting_.name(base), "xyz"[*component])
                             : fmt::format("{}[{}]", lifting_.name(base), *component);
  }

  std::string negated(Node node) const {
    const Node inner = node.last();
    const bool is_part = inner.kind() == Kind::member && !component_index(inner.last().text());
    if (lifting_.symbols.find(inner.first_token()) == nullptr) {
      cannot_lift(node, "a negated special register");
    }
    if (node.first().text() == "!") {
      return "!" + operand(inner);
    }
    return is_part ? fmt::format("ptx::minus({}, \"{}\")", operand(inner.first()),
                                 inner.last().text().substr(1))
                   : fmt::format("ptx::minus({})", operand(inner));
  }

  // Consecutive registers from one range become a slice.
  std::string vector(Node node) const {
    const std::vector<Node> elements = items(node);
    const Symbol* range = lifting_.symbols.find(elements.at(0));
    const std::uint64_t first = NumberedName(elements[0].text()).number.value_or(0);
    bool is_contiguous = range != nullptr && range->is_range() && elements.size() > 2;
    for (std::size_t i = 1; is_contiguous && i < elements.size(); ++i) {
      is_contiguous = lifting_.symbols.find(elements[i]) == range &&
                      NumberedName(elements[i].text()).number == first + i;
    }
    if (!is_contiguous) {
      return fmt::format("{{{}}}", each(elements));
    }
    const bool is_whole = first == 0 && elements.size() == lifting_.extent(*range);
    return lifting_.handle(*range) +
           (is_whole ? "" : fmt::format(".slice({}, {})", first, elements.size()));
  }

  std::string memory(Node base, std::int64_t offset) const {
    return offset == 0 ? fmt::format("mem({})", lifting_.name(base))
                       : fmt::format("mem({}, {})", lifting_.name(base), offset);
  }

  std::string address(Node node) const {
    std::vector<Node> inside = items(node);
    if (inside.size() == 1) {
      const std::optional<Displacement> place = displacement(inside[0]);
      if (!place || !place->base) {
        cannot_lift(node, "an absolute address");
      }
      return memory(place->base, place->offset);
    }
    const Node coordinates = inside.back();
    inside.pop_back();
    if (is_vector_register(coordinates)) {
      cannot_lift(coordinates, "a vector register as coordinates");
    }
    return fmt::format(
        "ptx::tensor({}, {{{}}})", each(inside),
        each(coordinates.kind() == Kind::vector ? items(coordinates) : std::vector{coordinates}));
  }

  std::string displaced(Node base, std::int64_t offset) const {
    const Symbol* symbol = lifting_.symbols.find(base);
    if (symbol == nullptr || !symbol->variable || symbol->is_register() || !fits_in(offset, s32)) {
      cannot_lift(base, "an offset from anything but a variable, or one past 32 bits");
    }
    return lifting_.name(base) + (offset == 0 ? "" : fmt::format(".at({})", offset));
  }

  std::string infix(Node node) const {
    if (const std::optional<Displacement> place = displacement(node)) {
      return displaced(place->base, place->offset);
    }
    return fmt::format("ptx::pair({}, {})", operand(node.first()), operand(node.last()));
  }

  const Lifting& lifting_;
};

// The builder converts a literal to its parameter's size, where ptxas passes some of its bits.
void require_exact_arguments(const InstructionView& call, const InstructionFacts& facts) {
  const Prototype* callee = nullptr;
  for (const OperandFacts& operand : facts.operands) {
    if (operand.shape != Shape::list && operand.parts[0].prototype != nullptr) {
      callee = operand.parts[0].prototype;
    }
  }
  const auto list =
      std::ranges::find(call.operands.rbegin(), call.operands.rend(), Kind::list, &Node::kind);
  if (callee == nullptr || list == call.operands.rend()) {
    return;
  }
  const std::vector<Node> arguments = items(*list);
  for (std::size_t i = 0; i < std::min(arguments.size(), callee->parameters.size()); ++i) {
    const std::optional<Constant> value = evaluate(arguments[i]);
    const Type type = callee->parameters[i].type;
    if (value && !value->is_integer() && is_bits(type) &&
        size_of(type) != (value->of == Constant::Class::single ? 4 : 8)) {
      cannot_lift(arguments[i], "a float literal whose size differs from that of its parameter");
    }
  }
}

}  // namespace

std::optional<std::string> lift_constant(Node expression) {
  const std::optional<Constant> value = evaluate(expression);
  if (!value) {
    return std::nullopt;
  }
  if (value->is_integer()) {
    return integer_literal(value->integer(), expression.text().starts_with("0x") ||
                                                 expression.text().starts_with("0X"));
  }
  return value->of == Constant::Class::single
             ? float_literal(std::bit_cast<float>(static_cast<std::uint32_t>(value->bits)))
             : double_literal(value->real());
}

std::string lift_instruction(const InstructionView& instruction, Lifting& lifting) {
  const InstructionFacts facts = lifting.resolver.resolve(instruction);
  const Verdict verdict = check_instruction(facts, lifting.dialect);
  // C++ has a spelling only for the manual's modifiers, but it can pass any operands.
  if (!verdict.match || (verdict.violation &&
                         !match_modifiers(*verdict.match->form, facts.modifiers, Rigor::manual))) {
    cannot_lift(instruction.node, "a form that the manual does not have: " +
                                      verdict.violation.value_or(Violation()).message);
  }
  const Match& match = *verdict.match;
  if (has_bracketed_fields(match)) {
    cannot_lift(instruction.node, "a fabric endpoint, or a tensor map whose fields are overridden");
  }
  OperandLifter lifter(lifting);
  lifter.is_call = match.form->op == Op::call;
  if (lifter.is_call) {
    require_exact_arguments(instruction, facts);
  }
  std::vector<std::string> operands;
  for (const Node node : instruction.operands) {
    const bool is_address = match.operands.at(operands.size())->accepts(spec::Accepts::address);
    operands.push_back(node.kind() == Kind::subscript ? lifter.element(node, is_address)
                                                      : lifter.operand(node));
  }
  return fmt::format("{}({})", cpp_spelling(match), join(operands, ", "));
}

}  // namespace warpsmith::ptx
