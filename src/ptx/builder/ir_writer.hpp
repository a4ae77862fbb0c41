#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "warpsmith/ptx/ir.hpp"

namespace warpsmith::ptx {

/// Makes the nodes that the parser would make from the same text.
class IrWriter {
 public:
  explicit IrWriter(Module& module) : tree_(&module.tree_) {}

  static Module empty_module(std::string name);

  NodeId token(Kind kind, std::string_view text, std::string_view trivia = {}) {
    return tree_->add_token(static_cast<std::uint8_t>(kind), text, trivia);
  }
  NodeId name(std::string_view text) { return token(Kind::name, text); }
  NodeId word(std::string_view text) { return token(Kind::word, text); }
  NodeId symbol(std::string_view text) { return token(Kind::punctuation, text); }
  NodeId integer(std::int64_t value);

  /// Skips any child that is `none`.
  NodeId group(Kind kind, std::initializer_list<NodeId> children = {});
  void append(NodeId group, NodeId child) { tree_->append(group, child); }
  void insert_after(NodeId group, NodeId after, NodeId child) {
    tree_->insert_after(group, after, child);
  }

  /// `name[count]`, or `name[]` for a count of 0.
  NodeId array_declarator(std::string_view name, std::uint32_t count);

 private:
  SyntaxTree* tree_;
};

}  // namespace warpsmith::ptx
