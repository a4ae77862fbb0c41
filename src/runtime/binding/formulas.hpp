// Compiles a signature's expressions to straight-line code over numbered slots. A launch then needs
// no name lookups, and computes a common subexpression only once.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "support/expr/expr_node.hpp"

namespace warpsmith {

using Slot = std::uint16_t;

class Formulas {
 public:
  static constexpr std::size_t max_slots = 2048;
  using Values = std::array<std::int64_t, max_slots>;

  /// The result of an overflow or a division by zero, and of anything that depends on one. `select`
  /// depends only on the operand that it chooses.
  static constexpr std::int64_t undefined = std::numeric_limits<std::int64_t>::min();

  /// Returns the slot of the expression's value. Throws if the expression contains anything other
  /// than symbols, integers and their operators.
  Slot add(const Expr& expr);
  const std::map<std::string, Slot>& symbols() const { return symbols_; }

  /// Computes every other slot. The caller must have set the symbols' slots.
  void evaluate(Values& values) const;

 private:
  struct Step {
    Operator op;
    std::array<Slot, 3> operands;

    friend auto operator<=>(const Step&, const Step&) = default;
  };

  template <class Key>
  Slot slot_in(std::map<Key, Slot>& slots, const Key& key);
  Slot constant(std::int64_t value);
  Slot step(const Step& step);

  std::map<std::string, Slot> symbols_;
  std::map<std::int64_t, Slot> constant_slots_;
  std::map<Step, Slot> step_slots_;
  std::vector<std::pair<Slot, std::int64_t>> constants_;
  std::vector<std::pair<Slot, Step>> steps_;
  std::size_t size_ = 0;
};

std::set<std::string> symbols_in(const Expr& expr);

}  // namespace warpsmith
