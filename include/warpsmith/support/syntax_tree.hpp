// The storage of an assembly IR: one flat array of nodes, linked by indices that never change.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "warpsmith/support/error.hpp"

namespace warpsmith {

enum class NodeId : std::uint32_t { none = 0 };

/// A node is a token or a group of nodes. A token owns the whitespace and comments before it (its
/// trivia) and keeps its spelling, so the tokens in order are the file.
class SyntaxTree {
 public:
  static constexpr std::size_t max_token_bytes = (std::size_t{1} << 24U) - 1;

  /// `source` becomes the pool that `source_token` points into. `name` is for diagnostics.
  explicit SyntaxTree(std::string name, std::string source = {});

  const std::string& name() const { return name_; }
  std::string_view source() const { return {pool_.data(), source_size_}; }

  std::uint8_t kind(NodeId id) const { return at(id).kind; }
  bool is_token(NodeId id) const { return at(id).is_token != 0; }
  NodeId next(NodeId id) const { return at(id).next; }
  NodeId first_child(NodeId id) const { return is_token(id) ? NodeId::none : NodeId{at(id).begin}; }
  NodeId last_child(NodeId id) const { return is_token(id) ? NodeId::none : NodeId{at(id).extra}; }

  /// Both are empty for a group, and last until the tree next changes.
  std::string_view text(NodeId id) const {
    const Entry& entry = at(id);
    return {pool_.data() + (is_token(id) ? entry.begin : 0), entry.length};
  }
  std::string_view trivia(NodeId id) const {
    const Entry& entry = at(id);
    return is_token(id) ? std::string_view(pool_.data() + entry.begin - entry.extra, entry.extra)
                        : std::string_view();
  }

  /// A built group has no spacing of its own: the emitter lays it out.
  bool is_built(NodeId id) const { return at(id).is_built != 0; }
  void mark_built(NodeId group) { at(group).is_built = 1; }

  NodeId add_group(std::uint8_t kind) { return add({0, kind, 0, 0, 0, 0, NodeId::none}); }
  NodeId add_token(std::uint8_t kind, std::string_view text, std::string_view trivia = {});
  NodeId source_token(std::uint8_t kind, std::uint32_t offset, std::uint32_t length,
                      std::uint32_t trivia_length) {
    return add({length, kind, 1, 0, offset, trivia_length, NodeId::none});
  }

  void append(NodeId group, NodeId child) { insert_after(group, last_child(group), child); }

  /// `after` is a child of `group`, or `none` for the front.
  void insert_after(NodeId group, NodeId after, NodeId child) {
    Entry& parent = at(group);
    if (after == NodeId::none) {
      at(child).next = NodeId{std::exchange(parent.begin, static_cast<std::uint32_t>(child))};
    } else {
      at(child).next = std::exchange(at(after).next, child);
    }
    if (at(child).next == NodeId::none) {
      parent.extra = static_cast<std::uint32_t>(child);
    }
  }

  /// Respells one token and keeps its trivia.
  void set_text(NodeId token, std::uint8_t kind, std::string_view text);

  /// A diagnostic that points at the node's first token, if that came from the source.
  Diagnostic diagnose(NodeId id, std::string kind, std::string message) const;
  Diagnostic diagnose_offset(std::size_t offset, std::string kind, std::string message) const;

  void reserve(std::size_t nodes) { entries_.reserve(nodes); }

 private:
  struct Entry {
    std::uint32_t length : 24;
    std::uint32_t kind : 6;
    std::uint32_t is_token : 1;
    std::uint32_t is_built : 1;
    std::uint32_t begin;  // A token's offset in the pool, or a group's first child.
    std::uint32_t extra;  // The length of a token's trivia, or a group's last child.
    NodeId next;
  };
  static_assert(sizeof(Entry) == 16);

  const Entry& at(NodeId id) const { return entries_[static_cast<std::uint32_t>(id)]; }
  Entry& at(NodeId id) { return entries_[static_cast<std::uint32_t>(id)]; }

  NodeId add(const Entry& entry) {
    entries_.push_back(entry);
    return static_cast<NodeId>(entries_.size() - 1);
  }
  std::uint32_t store(std::string_view trivia, std::string_view text);

  std::string name_;
  std::string pool_;
  std::size_t source_size_;
  std::vector<Entry> entries_;
};

/// A read-only view of one node. The null node has kind 0, no text and no children, so a chain of
/// look-ups needs only one test, at its end.
template <class Kind>
class SyntaxNode {
 public:
  /// Walks from a node through its later siblings.
  class Range;

  SyntaxNode(const SyntaxTree& tree, NodeId id) : tree_(&tree), id_(id) {}

  explicit operator bool() const { return id_ != NodeId::none; }
  NodeId id() const { return id_; }
  Kind kind() const { return static_cast<Kind>(tree_->kind(id_)); }
  bool is_token() const { return tree_->is_token(id_); }
  bool is_built() const { return tree_->is_built(id_); }
  std::string_view text() const { return tree_->text(id_); }
  std::string_view trivia() const { return tree_->trivia(id_); }

  SyntaxNode first() const { return {*tree_, tree_->first_child(id_)}; }
  SyntaxNode last() const { return {*tree_, tree_->last_child(id_)}; }
  SyntaxNode next() const { return {*tree_, tree_->next(id_)}; }
  Range children() const { return Range(first()); }

  /// The first child of this kind, or with this text; else the null node.
  SyntaxNode child(Kind wanted) const {
    SyntaxNode node = first();
    while (node && node.kind() != wanted) {
      node = node.next();
    }
    return node;
  }
  SyntaxNode child(std::string_view wanted) const {
    SyntaxNode node = first();
    while (node && node.text() != wanted) {
      node = node.next();
    }
    return node;
  }

  Diagnostic diagnose(std::string kind, std::string message) const {
    return tree_->diagnose(id_, std::move(kind), std::move(message));
  }

 private:
  const SyntaxTree* tree_;
  NodeId id_;
};

template <class Kind>
class SyntaxNode<Kind>::Range {
 public:
  explicit Range(SyntaxNode node) : node_(node) {}

  Range begin() const { return *this; }
  static std::default_sentinel_t end() { return {}; }
  SyntaxNode operator*() const { return node_; }
  void operator++() { node_ = node_.next(); }
  bool operator==(std::default_sentinel_t /*end*/) const { return !node_; }

 private:
  SyntaxNode node_;
};

}  // namespace warpsmith
