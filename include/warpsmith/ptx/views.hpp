// Typed views of IR nodes. Each is constructed from a node of the matching kind.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "warpsmith/ptx/ir.hpp"
#include "warpsmith/support/geometry.hpp"
#include "warpsmith/support/type.hpp"
#include "warpsmith/support/value.hpp"

namespace warpsmith::ptx {

/// Returns a group's children without the punctuation, such as the elements of a vector.
std::vector<Node> items(Node group);

/// Calls `visit` for `node` and for everything under it, in the order of the text.
template <class Visit>
void walk(Node node, Visit&& visit) {
  visit(node);
  for (const Node child : node.children()) {
    walk(child, visit);
  }
}

struct InstructionView {
  explicit InstructionView(Node instruction);

  /// The opcode with its modifiers, such as `ld.global.u32`.
  std::string spelling() const;

  Node node;
  Node guard;  ///< The predicate's name, or the null node.
  bool guard_is_negated;
  std::string_view opcode;
  std::vector<std::string_view> modifiers;  ///< Without their dots.
  std::vector<Node> operands;
};

/// One of the names that a declaration declares.
struct VariableView {
  VariableView(Node declaration, Node declarator);

  /// Returns 0 for an array with no stated size.
  std::uint64_t bytes() const;

  Node node;
  std::string_view name;
  bool is_register = false;
  std::string_view linkage;  ///< `.visible`, `.extern`, `.weak`, `.common` or nothing.
  Space space = Space::generic;
  std::optional<Type> type;
  std::string_view opaque_type;  ///< "texref", "samplerref" or "surfref", in place of a type.
  int vector_width = 1;
  std::uint64_t alignment = 1;
  std::optional<std::uint64_t> range;  ///< The N of `%r<N>`.
  std::vector<std::uint64_t> dimensions;
  Node initializer;
};

std::vector<VariableView> variables(Node declaration);
/// Those that the module declares outside its functions.
std::vector<VariableView> variables(const Module& module);

struct FunctionView {
  explicit FunctionView(Node function);

  /// The sizes that a directive such as ".maxntid" gives, if the function has it.
  std::optional<Dim3> dimensions(std::string_view directive) const;

  /// The offset of each parameter in `.param` space, followed by their total size.
  std::vector<std::uint64_t> parameter_offsets() const;

  Node node;
  bool is_kernel;
  std::string_view name;
  std::string_view linkage;
  std::vector<VariableView> results;
  std::vector<VariableView> parameters;
  Node body;  ///< The null node for a declaration.
};

/// Every instruction under `node`, in order.
std::vector<InstructionView> instructions(Node node);

/// The module's kernels and device functions that have a body.
std::vector<FunctionView> functions(const Module& module);
/// The module's kernels that have a body.
std::vector<FunctionView> kernels(const Module& module);

/// The first directive with this name, such as ".target", among the children of `parent`.
Node find_directive(Node parent, std::string_view name);

}  // namespace warpsmith::ptx
