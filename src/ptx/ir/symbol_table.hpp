// Ties every name in a module to its declaration, by PTX's rules of scope.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string_view>
#include <vector>

#include "warpsmith/ptx/views.hpp"

namespace warpsmith::ptx {

/// What a variable is to the function that declares it.
enum class Role : std::uint8_t { plain, parameter, result };

struct Symbol {
  enum class Class : std::uint8_t {
    variable,
    function,
    label,
    branch_targets,
    call_targets,
    prototype
  };

  Class of;
  Node name;         ///< The token that declares it.
  Node declaration;  ///< The statement. For a named list or prototype, the one after the label.
  NodeId scope;      ///< The module, a function or a block.
  NodeId function;   ///< `none` outside any.
  Role role = Role::plain;
  std::optional<VariableView> variable = {};  ///< Registers are variables too.
  const Symbol* earlier = nullptr;            ///< What had the name before, in the same scope.

  bool is_register() const { return variable && variable->is_register; }
  bool is_range() const { return variable && variable->range; }
  const Symbol& first_declaration() const;
  /// Whether it declares this name, perhaps as one of a range.
  bool declares(std::string_view wanted) const;
};

/// `%r12` is number 12 of `%r`. The number is empty if the name ends in no digit.
struct NumberedName {
  explicit NumberedName(std::string_view name);

  std::string_view stem;
  std::optional<std::uint64_t> number;
};

/// It points into the module, and so lasts until that changes.
class SymbolTable {
 public:
  explicit SymbolTable(const Module& module);
  SymbolTable(const SymbolTable&) = delete;
  SymbolTable& operator=(const SymbolTable&) = delete;

  /// For a name token that uses or declares a symbol. Null if nothing in scope has the name.
  const Symbol* find(Node name) const;

  /// In order, except that the labels of a block come first.
  const std::deque<Symbol>& symbols() const { return symbols_; }

  /// Declarations that could not be read, such as those of a negative size.
  const std::vector<Diagnostic>& errors() const { return errors_; }

 private:
  class Binder;

  std::deque<Symbol> symbols_;
  std::vector<std::uint32_t> by_node_;  // One more than an index into `symbols_`, or 0.
  std::vector<Diagnostic> errors_;
};

}  // namespace warpsmith::ptx
