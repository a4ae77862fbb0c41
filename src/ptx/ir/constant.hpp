// The values of PTX literals and constant expressions.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "warpsmith/ptx/ir.hpp"
#include "warpsmith/support/type.hpp"

namespace warpsmith::ptx {

/// PTX evaluates in 64 bits. Only a `0f` literal is a single, and keeps its exact bits.
struct Constant {
  enum class Class : std::uint8_t { signed_integer, unsigned_integer, single, real };

  Class of = Class::signed_integer;
  std::uint64_t bits = 0;

  bool is_integer() const { return of == Class::signed_integer || of == Class::unsigned_integer; }
  std::int64_t integer() const { return static_cast<std::int64_t>(bits); }
  double real() const;
  /// A float takes the width of what it is used as, and any number but 0 is a true predicate.
  std::uint64_t bits_as(Type type) const;
};

/// How tightly a binary operator binds, or 0 if `text` is not one.
int precedence(std::string_view text);

/// Empty if the expression holds a name. Throws if it is constant but has no value, as in `1/0`.
std::optional<Constant> evaluate(Node expression);

/// Throws unless the expression is a constant integer of 0 or more.
std::uint64_t evaluate_size(Node expression);

/// An initializer's values in order. ptxas does not pad a short row: it leaves zeros at the end.
std::vector<Node> initial_values(Node initializer);

/// For an infix row: what follows its first operand, if that is a constant added or subtracted.
std::optional<std::int64_t> trailing_offset(Node row);

/// `name`, `name+4`, `name-4` or `4`: what stands inside an address.
struct Displacement {
  Node base;  ///< The null node for an absolute address.
  std::int64_t offset = 0;
};
std::optional<Displacement> displacement(Node expression);

}  // namespace warpsmith::ptx
