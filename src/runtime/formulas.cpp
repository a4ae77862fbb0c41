#include "runtime/formulas.hpp"

#include <fmt/core.h>

#include "support/fold.hpp"

namespace warpsmith {

template <class Key>
Slot Formulas::slot_in(std::map<Key, Slot>& slots, const Key& key) {
  const auto [found, is_new] = slots.try_emplace(key, static_cast<Slot>(size_));
  if (is_new && ++size_ > max_slots) {
    throw Error("signature", fmt::format("it computes over {} values", max_slots));
  }
  return found->second;
}

Slot Formulas::constant(std::int64_t value) {
  const Slot slot = slot_in(constant_slots_, value);
  if (constant_slots_.size() > constants_.size()) {
    constants_.emplace_back(slot, value);
  }
  return slot;
}

Slot Formulas::step(const Step& step) {
  const Slot slot = slot_in(step_slots_, step);
  if (step_slots_.size() > steps_.size()) {
    steps_.emplace_back(slot, step);
  }
  return slot;
}

Slot Formulas::add(const Expr& expr) {
  const ExprNode& node = expr.node();
  if (const auto* integer = node.as<std::int64_t>()) {
    return constant(*integer);
  }
  if (const auto* named = node.as<Symbol>()) {
    return slot_in(symbols_, named->name);
  }
  const auto* operation = node.as<Operation>();
  if (operation == nullptr || operation->op == Operator::cast) {
    throw Error("signature",
                fmt::format("it may compute with symbols and integers, not {}", to_string(expr)));
  }
  const Slot first = add(operation->operands[0]);
  if (operation->op == Operator::negate) {
    return step({Operator::subtract, {constant(0), first}});
  }
  if (operation->op == Operator::bit_not) {
    return step({Operator::bit_xor, {first, constant(node.type == pred ? 1 : -1)}});
  }
  const Slot second = add(operation->operands[1]);
  const Slot third = operation->op == Operator::select ? add(operation->operands[2]) : Slot{0};
  return step({operation->op, {first, second, third}});
}

void Formulas::evaluate(Values& values) const {
  for (const auto& [slot, value] : constants_) {
    values[slot] = value;
  }
  for (const auto& [slot, step] : steps_) {
    const std::int64_t a = values[step.operands[0]];
    const std::int64_t b = values[step.operands[1]];
    if (step.op == Operator::select && a != undefined) {
      values[slot] = a != 0 ? b : values[step.operands[2]];
    } else if (a == undefined || b == undefined) {
      values[slot] = undefined;
    } else {
      values[slot] = fold(step.op, a, b).value_or(undefined);
    }
  }
}

std::set<std::string> symbols_in(const Expr& expr) {
  std::set<std::string> names;
  if (const auto* named = expr.node().as<Symbol>()) {
    names.insert(named->name);
  } else if (const auto* operation = expr.node().as<Operation>()) {
    for (const Expr& operand : operation->operands) {
      names.merge(symbols_in(operand));
    }
  }
  return names;
}

}  // namespace warpsmith
