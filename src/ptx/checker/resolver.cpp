#include "ptx/checker/resolver.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "ptx/checker/report.hpp"
#include "ptx/ir/constant.hpp"
#include "ptx/ir/words.hpp"
#include "support/register_types.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::ptx {
namespace {

using Class = ScalarFacts::Class;

[[noreturn]] void fail_modifier(Node word, Op op) {
  std::vector<std::string> known;
  for (const spec::Form& form : spec::forms_of(op)) {
    for (const spec::Slot& slot : form.slots) {
      for (const spec::Choice& choice : slot.choices) {
        known.emplace_back(choice.is_tolerated ? "" : spec::modifier(choice.mod).text);
      }
    }
  }
  refuse(word, FindingKind::modifier,
         fmt::format("'{}' has no modifier '{}'{}", spec::name_of(op), word.text(),
                     suggestion(word.text(), known)));
}

ScalarFacts literal(Node node, Constant value) {
  if (value.is_integer()) {
    return {.of = Class::integer, .value = value.integer()};
  }
  const auto refuse_single = [](Node part) {
    if (part.kind() == Kind::real && evaluate(part)->of == Constant::Class::single) {
      refuse(part, FindingKind::syntax,
             "a 0f literal cannot be part of an expression; to negate it, flip its top bit");
    }
  };
  if (node.kind() == Kind::unary || node.kind() == Kind::infix) {
    walk(node, refuse_single);
  }
  return {value.of == Constant::Class::single ? Class::single : Class::real};
}

bool is_pair(Node node) {
  const Node bar = node.first().next();
  return node.kind() == Kind::infix && bar.text() == "|" && !bar.next().next() && !evaluate(node);
}

// Returns the name to offer in "did you mean". For a range, this is the nearest member.
std::string offered_name(const Symbol& symbol, std::string_view misspelled) {
  if (!symbol.is_range()) {
    return std::string(symbol.name.text());
  }
  const std::uint64_t last = std::max<std::uint64_t>(*symbol.variable->range, 1) - 1;
  return fmt::format("{}{}", symbol.name.text(),
                     std::min(NumberedName(misspelled).number.value_or(0), last));
}

}  // namespace

Storage storage_of(const VariableView& variable) {
  return {variable.type.value_or(b64), !variable.dimensions.empty(), variable.bytes(),
          variable.alignment};
}

Prototype prototype_of(const FunctionView& function) {
  Prototype prototype = {.results = {}, .parameters = {}, .is_kernel = function.is_kernel};
  std::ranges::transform(function.results, std::back_inserter(prototype.results), storage_of);
  std::ranges::transform(function.parameters, std::back_inserter(prototype.parameters), storage_of);
  return prototype;
}

const Symbol& Resolver::require(Node name) {
  if (const Symbol* symbol = symbols_.find(name)) {
    return *symbol;
  }
  std::vector<std::string> offered;
  std::string hint;
  if (suggestions_left_-- > 0) {
    for (const Symbol& symbol : symbols_.symbols()) {
      if (symbol.function != function && symbol.function != NodeId::none) {
        continue;
      }
      offered.push_back(offered_name(symbol, name.text()));
      if (symbol.declares(name.text())) {
        hint = fmt::format(" here: its declaration on line {} comes later, or in another scope",
                           symbol.name.diagnose({}, "").line);
      }
    }
    for (const spec::SpecialRegister& special : spec::tables.special_registers) {
      offered.emplace_back(special.name);
    }
  }
  refuse(name, FindingKind::name,
         fmt::format("'{}' is not declared{}", name.text(),
                     hint.empty() ? suggestion(name.text(), offered) : hint));
}

ScalarFacts Resolver::facts_of(const Symbol& symbol) {
  const auto prototype_for = [&](Node node) {
    if (!prototypes_.contains(node.id())) {
      prototypes_.emplace(node.id(), prototype_of(FunctionView(node)));
    }
    return &prototypes_.at(node.id());
  };
  switch (symbol.of) {
    case Symbol::Class::function:
      return {.of = Class::function, .prototype = prototype_for(symbol.declaration)};
    case Symbol::Class::prototype:
      return {.of = Class::callees, .prototype = prototype_for(symbol.declaration)};
    case Symbol::Class::call_targets: {
      const Symbol* first = symbols_.find(symbol.declaration.child(Kind::name));
      const bool is_function = first != nullptr && first->of == Symbol::Class::function;
      return {.of = Class::callees,
              .prototype = is_function ? prototype_for(first->declaration) : nullptr};
    }
    case Symbol::Class::label:
      return {Class::label};
    case Symbol::Class::branch_targets:
      return {Class::labels};
    case Symbol::Class::variable:
      break;
  }
  const VariableView& variable = *symbol.variable;
  if (variable.is_register) {
    return {Class::reg, variable.type.value_or(b32)};
  }
  if (!variable.opaque_type.empty()) {
    return {.of = Class::opaque, .name = variable.opaque_type};
  }
  return {.of = Class::variable,
          .space = variable.space,
          .role = symbol.role,
          .storage = &storages_.try_emplace(&symbol, storage_of(variable)).first->second};
}

ScalarFacts Resolver::named(Node name) {
  if (name.text() == "_") {
    return {Class::sink};
  }
  if (symbols_.find(name) == nullptr) {
    if (const spec::SpecialRegister* special = spec::find_special_register(name.text())) {
      return {.of = Class::special, .type = special->type, .name = special->name};
    }
  }
  return facts_of(require(name));
}

// Returns 1 unless the node names a vector register.
std::size_t Resolver::vector_width(Node node) const {
  if (const Symbol* symbol = symbols_.find(node)) {
    return symbol->is_register() ? static_cast<std::size_t>(symbol->variable->vector_width) : 1;
  }
  const spec::SpecialRegister* special = spec::find_special_register(node.text());
  return special != nullptr && special->has_components ? 4 : 1;
}

bool Resolver::is_vector(Node node) const {
  return node.kind() == Kind::vector || vector_width(node) > 1;
}

ScalarFacts Resolver::member(Node node) {
  const Node base = node.first();
  const Node word = base.next();
  if (base.kind() != Kind::name || word.next()) {
    refuse(node, FindingKind::operand,
           "a selector such as .x or .b0 must follow a register's name, and only one is allowed");
  }
  ScalarFacts facts = named(base);
  const std::size_t width = vector_width(base);
  if (width == 1 && facts.of == Class::reg && !component_index(word.text())) {
    facts.selector = word.text().substr(1);
  } else if (width == 1 || !component_index(word.text())) {
    refuse(word, FindingKind::operand,
           fmt::format("'{}' has no part '{}'{}", base.text(), word.text(),
                       width == 1 ? "" : "; a vector has .x, .y, .z and .w"));
  }
  return facts;
}

// Resolves `name` or `name+constant`. The constant is returned in `value`.
ScalarFacts Resolver::displaced(Node node) {
  const std::optional<Displacement> place = displacement(node);
  if (!place) {
    refuse(node, FindingKind::syntax,
           "an operand must be a name, a constant, or a name + a constant");
  }
  if (!place->base) {
    return {.of = Class::integer, .value = place->offset};
  }
  if (node.first().next().text() == "-") {
    refuse(node.first().next(), FindingKind::syntax,
           "ptxas does not accept '-' after a name: write '+-'");
  }
  ScalarFacts facts = named(place->base);
  facts.value = place->offset;
  facts.is_displaced = node.kind() == Kind::infix;
  return facts;
}

ScalarFacts Resolver::scalar(Node node) {
  if (const std::optional<Constant> value = evaluate(node)) {
    return literal(node, *value);
  }
  if (node.kind() == Kind::member) {
    return member(node);
  }
  const std::string_view sign = node.kind() == Kind::unary ? node.first().text() : "";
  if (sign == "!" || sign == "-") {
    ScalarFacts facts = scalar(node.last());
    const bool is_register =
        facts.of == Class::reg || (facts.of == Class::special && facts.type == pred);
    if (!is_register || facts.sign != 0) {
      refuse(node, FindingKind::operand,
             fmt::format("'{}' can only be applied once, to a register or a constant", sign));
    }
    facts.sign = sign[0];
    return facts;
  }
  if (vector_width(node) > 1) {
    refuse(node, FindingKind::operand,
           fmt::format("'{}' is a vector: name one of its parts, such as .x", node.text()));
  }
  return displaced(node);
}

// Adds a scalar, or each element of a vector.
void Resolver::add_parts(Node node) {
  if (node.kind() == Kind::vector) {
    for (const Node item : items(node)) {
      parts_.push_back(scalar(item));
    }
    if (items(node).empty()) {
      refuse(node, FindingKind::syntax, "a vector cannot be empty");
    }
  } else if (const std::size_t width = vector_width(node); width > 1) {
    parts_.insert(parts_.end(), width, named(node));
  } else {
    parts_.push_back(scalar(node));
  }
}

OperandFacts Resolver::address(Node node) {
  const std::vector<Node> inside = items(node);
  if (inside.size() == 1) {
    parts_.push_back(displaced(inside[0]));
    return {.shape = Shape::address, .parts = {}, .offset = parts_.back().value};
  }
  const std::size_t start = parts_.size();
  for (const Node handle : std::span(inside).first(inside.size() - 1)) {
    const std::size_t at = parts_.size();
    add_parts(handle);
    parts_[at].vector_length = is_vector(handle) ? parts_.size() - at : 0;
  }
  const std::size_t handles = parts_.size() - start;
  add_parts(inside.back());
  return {.shape = Shape::tensor,
          .parts = {},
          .handles = handles,
          .has_braces = is_vector(inside.back())};
}

OperandFacts Resolver::element(Node node) {
  parts_.push_back(named(node.first()));
  const std::vector<Node> index = items(node.last());
  if (parts_.back().of != Class::variable || !parts_.back().storage->is_array ||
      index.size() != 1) {
    refuse(node, FindingKind::operand,
           "only an array can be indexed, and only with a single index");
  }
  const ScalarFacts facts = displaced(index[0]);
  if (facts.of != Class::integer && (facts.of != Class::reg || !is_integer_or_bits(facts.type))) {
    refuse(index[0], FindingKind::operand,
           "an index must be an integer register, a constant, or their sum");
  }
  return {.shape = Shape::address, .parts = {}, .is_element = true};
}

// Adds the operand's parts to `parts_`.
OperandFacts Resolver::operand(Node node, bool is_call) {
  const bool is_unified = node.kind() == Kind::member && node.last().text() == ".unified";
  if (node.kind() == Kind::address || (is_unified && node.first().kind() == Kind::address)) {
    return address(is_unified ? node.first() : node);
  }
  if (node.kind() == Kind::subscript) {
    return element(node);
  }
  if (node.kind() == Kind::list && is_call) {
    for (const Node item : items(node)) {
      parts_.push_back(vector_width(item) > 1 ? named(item) : scalar(item));
    }
    return {Shape::list, {}};
  }
  if (is_pair(node)) {
    add_parts(node.first());
    parts_.push_back(scalar(node.last()));
    return {Shape::pair, {}};
  }
  add_parts(node);
  return {is_vector(node) ? Shape::vector : Shape::scalar, {}};
}

Op Resolver::read_mnemonic(const InstructionView& instruction) {
  const Node name = instruction.node.child(Kind::name);
  const std::optional<Op> op = spec::find_opcode(instruction.opcode);
  if (!op) {
    const std::vector<std::string> known(spec::tables.opcodes.begin(), spec::tables.opcodes.end());
    refuse(
        name, FindingKind::opcode,
        fmt::format("'{}' is not an instruction{}", name.text(), suggestion(name.text(), known)));
  }
  modifiers_.clear();
  for (Node word = name.next(); word.kind() == Kind::word; word = word.next()) {
    const std::optional<Mod> mod = spec::find_modifier(word.text());
    if (!mod) {
      fail_modifier(word, *op);
    }
    modifiers_.push_back(*mod);
  }
  return *op;
}

void Resolver::check_guard(Node name) {
  const ScalarFacts facts = named(name);
  if ((facts.of != Class::reg && facts.of != Class::special) || facts.type != pred) {
    refuse(name, FindingKind::operand,
           fmt::format("the guard '{}' must be a predicate register", name.text()));
  }
}

InstructionFacts Resolver::resolve(const InstructionView& instruction) {
  const Op op = read_mnemonic(instruction);
  if (instruction.guard) {
    check_guard(instruction.guard);
  }
  parts_.clear();
  operands_.clear();
  std::vector<std::size_t> starts = {0};
  for (const Node node : instruction.operands) {
    operands_.push_back(operand(node, op == Op::call));
    starts.push_back(parts_.size());
  }
  for (std::size_t i = 0; i < operands_.size(); ++i) {
    operands_[i].parts = std::span(parts_).subspan(starts[i], starts[i + 1] - starts[i]);
  }
  return {op, modifiers_, operands_, static_cast<bool>(instruction.guard)};
}

}  // namespace warpsmith::ptx
