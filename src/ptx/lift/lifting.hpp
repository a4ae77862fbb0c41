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
  /// Of a range: one more than the highest number in use.
  std::uint64_t extent(const Symbol& symbol) const { return extents_.at(&symbol); }

  /// The C++ expression for a symbol's handle.
  void bind(const Symbol& symbol, std::string expression);
  bool is_bound(const Symbol& symbol) const {
    return handles_.contains(&symbol.first_declaration());
  }
  const std::string& handle(const Symbol& symbol) const;
  /// The same for a name, which may be one of a range, a special register or the sink.
  std::string name(Node token) const;

  /// Tells whoever writes a function whether it needs the module's handles.
  mutable bool has_used_module_symbol = false;

  const Dialect dialect;
  const SymbolTable symbols;
  Resolver resolver;
  Identifiers identifiers;

 private:
  std::map<const Symbol*, std::uint64_t> extents_;
  std::map<const Symbol*, std::string> handles_;
};

/// `ptx::add.u32(r[1], r[2], 4)`.
std::string lift_instruction(const InstructionView& instruction, Lifting& lifting);
/// A C++ literal, if the expression is constant.
std::optional<std::string> lift_constant(Node expression);

/// The braces of a `ptx::Declaration`. A multidimensional array becomes a flat one.
std::string lift_declaration(const VariableView& variable, Node declaration, std::string_view name,
                             const Lifting& lifting);
std::string lift_space(Space space);
std::string lift_linkage(std::string_view word);
/// The strings of a `.pragma`, as C++ literals.
std::vector<std::string> lift_pragmas(Node directive);

/// The statements of a function's `Body`: its heading, and its code if it has any.
void lift_function(const FunctionView& function, Lifting& lifting, CppWriter& out);

}  // namespace warpsmith::ptx
