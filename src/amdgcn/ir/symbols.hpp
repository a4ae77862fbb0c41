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

/// Empty for a real number, or a local label such as `1f`. Throws for anything else.
std::optional<std::int64_t> integer_of(Node number);
std::optional<double> real_of(Node number);

class Symbols {
 public:
  bool is_defined(std::string_view name) const { return symbols_.contains(name); }
  bool is_label(std::string_view name) const;

  void set(std::string_view name, std::int64_t value);
  void define_label(std::string_view name);
  /// An expression with no value yet is kept, with `owner` to keep its tree alive.
  void assign(std::string_view name, Node expression, std::shared_ptr<const void> owner);

  std::optional<std::int64_t> value_of(std::string_view name) const;
  /// Empty if it waits for a later symbol, for the layout or for the linker. Throws if it is
  /// malformed.
  std::optional<std::int64_t> evaluate(Node expression) const;
  /// Throws unless it has a value by now.
  std::int64_t require(Node expression) const;

  /// The expression with each symbol that is set by now replaced by what it stands for, so that it
  /// means the same with no `.set` before it. Empty if it would not, or is very long.
  std::string spelling_of(Node expression) const;
  /// The same for what a symbol was last set to.
  std::string spelling_of(std::string_view name) const;
  /// How often `.set` has given it a value.
  int assignments_of(std::string_view name) const;

 private:
  struct Symbol {
    std::optional<std::int64_t> value = {};
    std::optional<Node> expression = {};
    std::shared_ptr<const void> owner = {};
    std::string spelling = {};  ///< Of the expression, as it was assigned.
    int assignments = 0;
  };

  class Evaluator;

  std::map<std::string, Symbol, std::less<>> symbols_;
};

}  // namespace warpsmith::amdgcn
