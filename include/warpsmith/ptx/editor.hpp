// Changes a module in place. No byte outside an edit changes.
//
//   ptx::Editor editor(module);
//   for (const ptx::InstructionView& instruction : ptx::instructions(module.root())) {
//     if (instruction.opcode == "bar") {
//       editor.insert_before(instruction.node, "membar.cta;");
//     }
//   }
//
// Nodes and views stay valid across edits. An edit that throws has changed nothing.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "warpsmith/ptx/views.hpp"

namespace warpsmith::ptx {

class NameIndex;

/// While an editor exists, its module must not be moved, or changed by anything else.
class Editor {
 public:
  explicit Editor(Module& module);

  const Module& module() const { return *module_; }
  /// Returns the null node for the root, and for a node that was erased or replaced.
  Node parent(Node node) const;

  /// `text` can hold any number of statements. Each gets its own line, indented like its
  /// neighbours. To append, insert before a block's `}` or the module's `end`.
  void insert_before(Node statement, std::string_view text);
  void insert_after(Node statement, std::string_view text);

  /// Adds a parameter such as `.param .u64 counter`. Calls to the function are not updated.
  void append_parameter(Node function, std::string_view declaration);

  /// Replaces a statement by statements, an operand by an operand, or a token by a token.
  void replace(Node node, std::string_view text);

  /// Also removes the statement's line if nothing else is on it. Comments above it are kept.
  void erase(Node statement);

  /// Renames the symbol that `name` refers to, and all its uses. A symbol that shadows it in an
  /// inner scope is not renamed. Renaming the `%r` of `%r<8>` renames the whole range, while
  /// renaming `%r5` declares a new register. After the first call, the cost is that of reading
  /// the functions that use the symbol.
  void rename(Node name, std::string_view new_name);

 private:
  struct Link {
    NodeId parent = NodeId::none;
    NodeId previous = NodeId::none;
  };

  Link& link(NodeId id);
  Node previous(Node node) const;
  void index(Node group);
  void require_attached(Node node) const;
  void require_statement(Node node, bool may_be_end) const;

  NodeId copy(Node foreign);
  void attach(Node before, NodeId added);
  void detach(Node node);
  void respell(Node token, std::string_view text);
  void keep_apart(Node node);
  std::string_view indentation_at(Node statement) const;

  Module* module_;
  std::vector<Link> links_;
  std::string_view newline_;
  std::shared_ptr<NameIndex> names_;  // Made by the first `rename`.
};

}  // namespace warpsmith::ptx
