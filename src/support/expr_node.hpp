// The tree behind an `Expr`, for the code that lowers or evaluates it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "warpsmith/support/expr.hpp"

namespace warpsmith {

enum class Operator : std::uint8_t {
  add,
  subtract,
  multiply,
  divide,
  remainder,
  min,
  max,
  bit_and,
  bit_or,
  bit_xor,
  shift_left,
  shift_right,
  equal,
  not_equal,
  less,
  less_equal,
  greater,
  greater_equal,
  negate,
  bit_not,
  select,
  cast,
};

constexpr bool is_comparison(Operator op) {
  return op >= Operator::equal && op <= Operator::greater_equal;
}

std::string_view spelling(Operator op);

struct Operation {
  Operator op;
  Type operand_type;  ///< What the operator works on, which for a comparison is not its result.
  std::vector<Expr> operands;
};

struct Symbol {
  std::string name;
};

/// An ill-typed expression. An operator cannot know its C++ line, so the report waits for the use.
struct Mistake {
  std::string message;
};

struct ExprNode {
  std::variant<std::int64_t, double, Reg, Builtin, Variable, Symbol, Operation, Mistake> value;
  Type type;
  bool is_literal = false;  ///< A bare C++ number, which takes its type from where it is used.

  template <class T>
  const T* as() const {
    return std::get_if<T>(&value);
  }
};

/// The type in which an operator would combine the two.
Type common_type(const Expr& a, const Expr& b);

/// `value` as a `type`, where that needs no conversion. Otherwise a `Mistake`.
Expr coerce(const Expr& value, Type type);

}  // namespace warpsmith
