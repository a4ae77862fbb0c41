#include "runtime/binding/formulas.hpp"

#include <unordered_map>

#include <fmt/core.h>

#include "support/expr/fold.hpp"

namespace warpsmith {

template <class Key>
Slot Formulas::slot_in(std::map<Key, Slot>& slots, const Key& key) {
  const auto [found, is_new] = slots.try_emplace(key, static_cast<Slot>(size_));
  if (is_new && ++size_ > max_slots) {
    throw Error(
        FindingKind::signature,
        fmt::format("its expressions compute over {} values, which is the limit", max_slots));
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
  std::unordered_map<const ExprNode*, Slot> slots;
  for (const Expr* part : post_order(expr)) {
    const ExprNode& node = part->node();
    const auto* integer = node.as<std::int64_t>();
    const auto* operation = node.as<Operation>();
    if (integer != nullptr && fits(node.range, s64)) {
      slots[&node] = constant(*integer);
    } else if (const auto* named = node.as<Symbol>()) {
      slots[&node] = slot_in(symbols_, named->name);
    } else if (operation != nullptr && operation->op != Operator::cast) {
      Step next = {operation->op, {}};
      for (std::size_t i = 0; i < operation->operands.size(); ++i) {
        next.operands.at(i) = slots.at(&operation->operands[i].node());
      }
      if (next.op == Operator::negate) {
        next = {Operator::subtract, {constant(0), next.operands[0]}};
      } else if (next.op == Operator::bit_not) {
        next = {Operator::bit_xor, {next.operands[0], constant(node.type == pred ? 1 : -1)}};
      }
      slots[&node] = step(next);
    } else {
      throw Error(FindingKind::signature,
                  fmt::format("its expressions may use only symbols and integers, not {}",
                              to_string(*part)));
    }
  }
  return slots.at(&expr.node());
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
  for (const Expr* part : post_order(expr)) {
    if (const auto* named = part->node().as<Symbol>()) {
      names.insert(named->name);
    }
  }
  return names;
}

}  // namespace warpsmith
