// The tree behind an `Expr`, for the code that lowers or evaluates it.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "support/expr/value_range.hpp"
#include "support/float_format.hpp"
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
  fma,
  abs,
  sqrt,
  rsqrt,
  rcp,
  exp2,
  log2,
  ceil_div,  ///< Only the host has it.
};

constexpr bool is_commutative(Operator op) {
  return op == Operator::add || op == Operator::multiply ||
         (op >= Operator::min && op <= Operator::bit_xor);
}

constexpr bool is_comparison(Operator op) {
  return op >= Operator::equal && op <= Operator::greater_equal;
}

constexpr bool is_shift(Operator op) {
  return op == Operator::shift_left || op == Operator::shift_right;
}

constexpr bool is_division(Operator op) {
  return op == Operator::divide || op == Operator::remainder || op == Operator::ceil_div;
}

/// Whether an integer result depends on its operands' high bits, and so on their width and sign.
constexpr bool reads_high_bits(Operator op) {
  return is_division(op) || is_comparison(op) || op == Operator::min || op == Operator::max ||
         op == Operator::shift_right;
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

/// Whether an integer of up to 32 bits may have wrapped around on the way to a value.
enum class Wrap : std::uint8_t { never, maybe, on_purpose };

/// Of a value to which C++ gives another type than its registers have, as it does to `byte - 8`,
/// `word * 4ULL` and `select(p, 0.1, 0.2)`.
struct Promotion {
  Expr plain;         ///< The same node, without this.
  Expr in_cpp;        ///< The value in C++'s type.
  int operand_bytes;  ///< An integer may be assigned to a type of at least this size.
};

/// No operand of an `Operation` that a kernel computes has a `literal_type` or a `promotion`.
struct ExprNode {
  std::variant<std::int64_t, double, Reg, Builtin, Variable, Symbol, Operation, Mistake> value;
  Type type;
  std::optional<Type> literal_type = {};  ///< Of a bare C++ number, after C++'s promotions.
  std::optional<Promotion> promotion = {};
  /// Of a constant that wrapped around as it was folded: what `widen` makes of it.
  std::optional<Expr> unwrapped = {};

  // What `make_expr` finds from the operands' own, so that no operator has to walk a tree.
  Range range = {};
  Wrap wrap = Wrap::never;
  bool has_symbol = false;
  std::uint32_t terms = 1;  ///< Nodes, with a shared one counted at each use. It stops at 2^30.

  template <class T>
  const T* as() const {
    return std::get_if<T>(&value);
  }
};

/// A formula that is stored as text has at most so many terms.
inline constexpr std::uint32_t most_stored_terms = 1000;
/// Up to this size, which those terms and their operators stay within, no part of it gets a name.
inline constexpr std::uint32_t most_spelled_nodes = 2 * most_stored_terms;

/// What an integer operator would give if its type had no limits.
Range exact_range(const Operation& operation);

/// The node as it stands.
Expr share(ExprNode node);
/// The node, with all that follows from its value and type.
Expr make_expr(ExprNode node);
Expr mistake(std::string message);
bool is_mistake(const Expr& value);
/// Folded if it can be, and the first mistake among its operands if there is one.
Expr operation(Operator op, Type result, Type operand_type, std::vector<Expr> operands);

/// Each node once, after its operands, from left to right. It takes no stack, and leaves out a node
/// that is not `wanted`, with its operands.
std::vector<const Expr*> post_order(const Expr& root,
                                    const std::function<bool(const ExprNode&)>& wanted = {});

/// Throws for a mistake, and for a symbol, which has a value only on the host.
void require_device_value(const ExprNode& node, Location where);

constexpr bool is_narrow_float(Type type) {
  return is_float(type) && size_of(type) < 4;
}

constexpr bool is_8_bit_float(Type type) {
  return is_float(type) && size_of(type) == 1;
}

constexpr bool is_fnuz(Type type) {
  return format_of(type).is_fnuz();
}

constexpr bool is_bit_cast(Type to, Type from) {
  return size_of(to) == size_of(from) &&
         (is_bits(to) || is_bits(from) || (is_integer(to) && is_integer(from)));
}

/// As `coerce`, but it also widens.
Expr promote(const Expr& value, Type type);

/// `value` as a `type`, where no `cast` is needed for that. Otherwise a `Mistake`.
Expr coerce(const Expr& value, Type type);

}  // namespace warpsmith
