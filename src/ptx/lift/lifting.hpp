// What the parts of the lifter share.
#pragma once

#include <map>
#include <string>

#include "ptx/checker/resolver.hpp"
#include "support/syntax/cpp_writer.hpp"

namespace warpsmith::ptx {

/// `what` completes "the builder cannot express ...".
[[noreturn]] void cannot_lift(Node node, std::string_view what);

class Lifting {
 public:
  Lifting(const Module& module, Dialect dialect);

  bool is_used(const Symbol& symbol) const {
    return extents_.contains(&symbol.first_declaration());
  }
  /// Returns one more than the highest register number that is used in a range.
  std::uint64_t extent(const Symbol& symbol) const { return extents_.at(&symbol); }

  /// Records the C++ expression for a symbol's handle.
  void bind(const Symbol& symbol, std::string expression);
  bool is_bound(const Symbol& symbol) const {
    return handles_.contains(&symbol.first_declaration());
  }
  const std::string& handle(const Symbol& symbol) const;
  /// Returns the C++ for a name, which can also be a member of a range, a special register or the
  /// sink.
  std::string name(Node token) const;

  /// Set when a module-scope handle is used, so the lifted function needs the `symbols` parameter.
  mutable bool has_used_module_symbol = false;

  const Dialect dialect;
  const SymbolTable symbols;
  Resolver resolver;
  Identifiers identifiers;

 private:
  std::map<const Symbol*, std::uint64_t> extents_;
  std::map<const Symbol*, std::string> handles_;
};

/// Returns a call such as `ptx::add.u32(r[1], r[2], 4)`.
std::string lift_instruction(const InstructionView& instruction, Lifting& lifting);
/// A C++ literal, if the expression is constant.
std::optional<std::string> lift_constant(Node expression);

/// Returns the braced initializer of a `ptx::Declaration`. A multidimensional array is flattened.
std::string lift_declaration(const VariableView& variable, Node declaration, std::string_view name,
                             const Lifting& lifting);
std::string lift_space(Space space);
std::string lift_linkage(std::string_view word);
/// The strings of a `.pragma`, as C++ literals.
std::vector<std::string> lift_pragmas(Node directive);

/// Writes the statements of a function's `Body`: its directives and parameters, and any code.
void lift_function(const FunctionView& function, Lifting& lifting, CppWriter& out);

}  // namespace warpsmith::ptx
