// The values of PTX literals and constant expressions.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "warpsmith/ptx/ir.hpp"
#include "warpsmith/support/type.hpp"

namespace warpsmith::ptx {

/// PTX evaluates constants in 64 bits. Only a `0f` literal is single precision, and it keeps its
/// exact bits.
struct Constant {
  enum class Class : std::uint8_t { signed_integer, unsigned_integer, single, real };

  Class of = Class::signed_integer;
  std::uint64_t bits = 0;

  bool is_integer() const { return of == Class::signed_integer || of == Class::unsigned_integer; }
  std::int64_t integer() const { return static_cast<std::int64_t>(bits); }
  double real() const;
  /// Converts a float to the width of `type`. As a predicate, any nonzero number is true.
  std::uint64_t bits_as(Type type) const;
};

/// How tightly a binary operator binds, or 0 if `text` is not one.
int precedence(std::string_view text);

/// Returns nothing if the expression contains a name. Throws if it is invalid, as `1/0` is.
std::optional<Constant> evaluate(Node expression);

/// Throws unless the expression is a constant integer of 0 or more.
std::uint64_t evaluate_size(Node expression);

/// Flattens an initializer. ptxas does not pad a short row: all the zeros go at the end.
std::vector<Node> initial_values(Node initializer);

/// Evaluates what follows the first operand of an infix expression, if that adds or subtracts a
/// constant.
std::optional<std::int64_t> trailing_offset(Node row);

/// The contents of an address: `name`, `name+4`, `name-4` or `4`.
struct Displacement {
  Node base;  ///< The null node for an absolute address.
  std::int64_t offset = 0;
};
std::optional<Displacement> displacement(Node expression);

}  // namespace warpsmith::ptx
