// Binds every name in a module to its declaration, following PTX's scoping rules.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "warpsmith/ptx/views.hpp"

namespace warpsmith::ptx {

/// Whether a variable is a parameter or a result of the function that declares it.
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
  Node declaration;  ///< For a named list or prototype, the statement after the label.
  NodeId scope;      ///< The module, a function or a block.
  NodeId function;   ///< `none` at module scope.
  Role role = Role::plain;
  std::optional<VariableView> variable = {};  ///< Registers are variables too.
  /// The previous declaration of this name in this scope.
  const Symbol* earlier = nullptr;

  bool is_register() const { return variable && variable->is_register; }
  bool is_range() const { return variable && variable->range; }
  const Symbol& first_declaration() const;
  /// Whether the symbol declares this name, possibly as a member of a range.
  bool declares(std::string_view wanted) const;
};

/// Splits `%r12` into the stem `%r` and the number 12. A name without trailing digits has no
/// number.
struct NumberedName {
  explicit NumberedName(std::string_view name);

  std::string_view stem;
  std::optional<std::uint64_t> number;
};

/// The table points into the module, so it is valid only until the module changes.
class SymbolTable {
 public:
  explicit SymbolTable(const Module& module);
  /// Binds only the names in these statements of the module, as if it had no others.
  SymbolTable(const Module& module, std::span<const Node> statements);
  SymbolTable(const SymbolTable&) = delete;
  SymbolTable& operator=(const SymbolTable&) = delete;

  /// Finds the symbol that a name token uses or declares. Returns null if none is in scope.
  const Symbol* find(Node name) const;

  /// The symbols are in source order, except that the labels of a block come first.
  const std::deque<Symbol>& symbols() const { return symbols_; }

  /// Errors in declarations that could not be read, such as a negative array size.
  const std::vector<Diagnostic>& errors() const { return errors_; }

 private:
  class Binder;

  std::deque<Symbol> symbols_;
  // One more than an index into `symbols_`. A table of some statements uses the map, so that its
  // cost does not depend on the size of the module.
  std::vector<std::uint32_t> by_node_;
  std::unordered_map<NodeId, std::uint32_t> by_some_nodes_;
  std::vector<Diagnostic> errors_;
};

}  // namespace warpsmith::ptx
