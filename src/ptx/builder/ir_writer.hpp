#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

#include "warpsmith/ptx/ir.hpp"
#include "warpsmith/support/type.hpp"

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
  NodeId symbol(std::string_view text) {
    return repeated(symbols_.at(text[0]), Kind::punctuation, text);
  }
  /// Makes a token for text that is written often. `first` caches the token that stores the text.
  NodeId repeated(NodeId& first, Kind kind, std::string_view text) {
    if (first != NodeId::none) {
      return tree_->repeat_token(first);
    }
    first = token(kind, text);
    return first;
  }
  NodeId integer(std::int64_t value);

  /// Skips any child that is `none`.
  NodeId group(Kind kind, std::initializer_list<NodeId> children = {});
  void append(NodeId group, NodeId child) { tree_->append(group, child); }
  void insert_after(NodeId group, NodeId after, NodeId child) {
    tree_->insert_after(group, after, child);
  }

  /// Appends the items with commas between them.
  void append_list(NodeId group, std::span<const NodeId> items);
  /// Makes a list such as `{a, b}`. `brackets` holds the opening and the closing character.
  NodeId bracketed(Kind kind, std::string_view brackets, std::span<const NodeId> items);
  /// `name` or `name+offset`.
  NodeId displaced(std::string_view name, std::int64_t offset);
  /// A decimal would be rounded again by ptxas, so a float is written as its bits.
  NodeId single(float value);
  NodeId real(double value, Type type);
  NodeId pragma(std::string_view text);

  Node node(NodeId id) const { return {*tree_, id}; }
  SyntaxTree& tree() const { return *tree_; }

 private:
  SyntaxTree* tree_;
  std::array<NodeId, 128> symbols_ = {};  // Punctuation tokens, indexed by their character.
};

}  // namespace warpsmith::ptx
