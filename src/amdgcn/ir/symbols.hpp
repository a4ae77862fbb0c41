// The symbols of `.set`, and the value of an expression.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "warpsmith/amdgcn/ir.hpp"

namespace warpsmith::amdgcn {

/// Throws an error of kind "expression" at the node.
[[noreturn]] void fail_at(Node node, const std::string& message);

/// The children of a list or a statement after its first token, without commas and brackets.
std::vector<Node> arguments_of(Node group);

/// Returns nothing for a real number or a local label such as `1f`. Throws for any other
/// non-integer.
std::optional<std::int64_t> integer_of(Node number);
std::optional<double> real_of(Node number);

class Symbols {
 public:
  bool is_defined(std::string_view name) const { return symbols_.contains(name); }
  bool is_label(std::string_view name) const;

  void set(std::string_view name, std::int64_t value);
  void define_label(std::string_view name);
  /// An expression that cannot be evaluated yet is stored, and `owner` keeps its tree alive.
  void assign(std::string_view name, Node expression, std::shared_ptr<const void> owner);

  std::optional<std::int64_t> value_of(std::string_view name) const;
  /// Returns nothing if the value depends on a later symbol, the layout or the linker. Throws if
  /// the expression is malformed.
  std::optional<std::int64_t> evaluate(Node expression) const;
  /// Throws unless the expression can be evaluated now.
  std::int64_t require(Node expression) const;

  /// Spells the expression with each symbol that is already set replaced by its definition, so that
  /// it means the same without the earlier `.set`s. Returns "" if that is impossible or very long.
  std::string spelling_of(Node expression) const;
  /// Spells the expression that a symbol was last set to, in the same way.
  std::string spelling_of(std::string_view name) const;
  /// How many times `.set` has assigned the symbol.
  int assignments_of(std::string_view name) const;

 private:
  struct Symbol {
    std::optional<std::int64_t> value = {};
    std::optional<Node> expression = {};
    std::shared_ptr<const void> owner = {};
    std::string spelling = {};  ///< The expression's spelling when it was assigned.
    int assignments = 0;
  };

  class Evaluator;

  std::map<std::string, Symbol, std::less<>> symbols_;
};

}  // namespace warpsmith::amdgcn
