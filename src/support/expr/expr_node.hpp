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
  ceil_div,  ///< Only in host expressions. In a kernel it is expanded into other operators.
  pack,      ///< Its operands are both f32, or both of the type of the halves.
  low_half,
  high_half,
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
  Type operand_type;  ///< Differs from the result's type for a comparison or a conversion.
  std::vector<Expr> operands;
};

struct Symbol {
  std::string name;
};

/// An ill-typed expression. An operator cannot capture its C++ line, so the error is reported where
/// the expression is used.
struct Mistake {
  std::string message;
};

/// Whether an intermediate result of up to 32 bits may have wrapped around.
enum class Wrap : std::uint8_t { never, maybe, on_purpose };

/// Extra data for a value whose C++ type differs from the type of its registers, such as
/// `byte - 8`, `word * 4ULL` and `select(p, 0.1, 0.2)`.
struct Promotion {
  Expr plain;         ///< The same node, without its promotion.
  Expr in_cpp;        ///< The value in C++'s type.
  int operand_bytes;  ///< An integer may be assigned to a type of at least this size.
};

/// No operand of an `Operation` that a kernel computes has a `literal_type` or a `promotion`.
struct ExprNode {
  std::variant<std::int64_t, double, Reg, Builtin, Variable, Symbol, Operation, Mistake> value;
  Type type;
  std::optional<Type> literal_type = {};  ///< A literal's C++ type, after integer promotion.
  std::optional<Promotion> promotion = {};
  /// For a constant that wrapped around when it was folded, this is the value that `widen` returns.
  std::optional<Expr> unwrapped = {};

  // `make_expr` derives these from the operands' fields, so that no operator has to walk the tree.
  Range range = {};
  Wrap wrap = Wrap::never;
  bool has_symbol = false;
  std::uint32_t terms = 1;  ///< Nodes, counting shared ones at each use. Saturates at 2^30.

  template <class T>
  const T* as() const {
    return std::get_if<T>(&value);
  }
};

/// A formula that is stored as text has at most this many terms.
inline constexpr std::uint32_t most_stored_terms = 1000;
/// `to_string` names shared subexpressions only above this many nodes. A stored formula, including
/// its operators, stays within it.
inline constexpr std::uint32_t most_spelled_nodes = 2 * most_stored_terms;

/// Returns the range of an integer operation's result, assuming that it cannot overflow.
Range exact_range(const Operation& operation);

/// Wraps the node in an `Expr` without changing it.
Expr share(ExprNode node);
/// Fills in the node's derived fields, and wraps it in an `Expr`.
Expr make_expr(ExprNode node);
Expr mistake(std::string message);
bool is_mistake(const Expr& value);
/// Builds an operation, and folds it if possible. If any operand is a `Mistake`, returns the first
/// such operand.
Expr operation(Operator op, Type result, Type operand_type, std::vector<Expr> operands);

/// Lists each node once, after its operands, from left to right, without recursion. A node that is
/// not `wanted` is skipped, along with its operands.
std::vector<const Expr*> post_order(const Expr& root,
                                    const std::function<bool(const ExprNode&)>& wanted = {});

/// Throws for a mistake, and for a symbol, which has a value only on the host.
void require_device_value(const ExprNode& node, Location where);

constexpr bool is_narrow_float(Type type) {
  return is_float(type) && size_of(type) < 4;
}

constexpr bool is_byte_float(Type type) {
  return is_float(type) && size_of(type) == 1;
}

/// Whether the type is fp8, in an OCP or a fnuz format.
constexpr bool is_8_bit_float(Type type) {
  return type >= e4m3 && type <= e5m2fnuz;
}

constexpr bool is_fnuz(Type type) {
  return format_of(type).is_fnuz();
}

constexpr bool is_bit_cast(Type to, Type from) {
  return size_of(to) == size_of(from) &&
         (is_bits(to) || is_bits(from) || (is_integer(to) && is_integer(from)));
}

/// Like `coerce`, but also converts to a wider type.
Expr promote(const Expr& value, Type type);

/// Converts `value` to `type` if that needs no explicit `cast`, and otherwise returns a `Mistake`.
Expr coerce(const Expr& value, Type type);

}  // namespace warpsmith
