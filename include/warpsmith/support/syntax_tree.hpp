// The storage of an assembly IR: one flat array of nodes, linked by indices that never change.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "warpsmith/support/error.hpp"

namespace warpsmith {

enum class NodeId : std::uint32_t { none = 0 };

/// A node is a token or a group of nodes. A token owns the whitespace and comments before it (its
/// trivia) and keeps its spelling, so concatenating the tokens reproduces the file.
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

  /// `text` and `trivia` are empty for a group. The views stay valid as long as the tree exists,
  /// even if it is edited.
  std::string_view text(NodeId id) const {
    const Entry& entry = at(id);
    return {pool_.data() + (is_token(id) ? entry.begin : 0), entry.length};
  }
  std::string_view trivia(NodeId id) const {
    const Entry& entry = at(id);
    return is_token(id) ? std::string_view(pool_.data() + entry.begin - entry.extra, entry.extra)
                        : std::string_view();
  }

  /// A group that a builder created has no whitespace of its own, so the emitter formats it.
  bool is_built(NodeId id) const { return at(id).is_built != 0; }
  void mark_built(NodeId group) { at(group).is_built = 1; }

  NodeId add_group(std::uint8_t kind) { return add(0, kind, false, 0, 0); }
  NodeId add_token(std::uint8_t kind, std::string_view text, std::string_view trivia = {});
  NodeId source_token(std::uint8_t kind, std::uint32_t offset, std::uint32_t length,
                      std::uint32_t trivia_length) {
    return add(length, kind, true, offset, trivia_length);
  }

  /// Adds a token that shares the text of `token`, which must have no trivia.
  NodeId repeat_token(NodeId token) {
    const Entry& entry = at(token);
    return add(entry.length, entry.kind, true, entry.begin, 0);
  }

  /// `child` must not be in a group yet.
  void append(NodeId group, NodeId child) {
    Entry& parent = at(group);
    const NodeId last{std::exchange(parent.extra, static_cast<std::uint32_t>(child))};
    if (last == NodeId::none) {
      parent.begin = static_cast<std::uint32_t>(child);
    } else {
      at(last).next = child;
    }
  }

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

  /// Unlinks the child that follows `after`.
  void remove_after(NodeId group, NodeId after);

  /// `set_text` keeps the token's trivia, and `set_trivia` keeps its text.
  void set_text(NodeId token, std::uint8_t kind, std::string_view text);
  void set_trivia(NodeId token, std::string_view trivia);

  /// A diagnostic that points at the node's first token, if that came from the source.
  Diagnostic diagnose(NodeId id, FindingKind kind, std::string message) const;
  Diagnostic diagnose_offset(std::size_t offset, FindingKind kind, std::string message) const;

  std::size_t size() const { return entries_.size(); }
  /// An upper bound on the total size of all tokens and trivia.
  std::size_t text_bytes() const { return pool_.size(); }
  void reserve(std::size_t nodes);

 private:
  class LineIndex;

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

  // The entry is filled in place, because building it on the stack and copying it stalls the CPU.
  NodeId add(std::uint32_t length, std::uint8_t kind, bool is_token, std::uint32_t begin,
             std::uint32_t extra) {
    Entry& entry = entries_.emplace_back();
    entry.length = length;
    entry.kind = kind;
    entry.is_token = is_token ? 1 : 0;
    entry.begin = begin;
    entry.extra = extra;
    return static_cast<NodeId>(entries_.size() - 1);
  }
  std::uint32_t store(std::string_view trivia, std::string_view text);

  std::string name_;
  std::string pool_;
  std::vector<std::shared_ptr<const std::string>> outgrown_pools_;  // Views may point into them.
  std::size_t source_size_;
  std::vector<Entry> entries_;
  std::shared_ptr<LineIndex> lines_;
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
  bool is_of(const SyntaxTree& tree) const { return tree_ == &tree; }
  Kind kind() const { return static_cast<Kind>(tree_->kind(id_)); }
  bool is_token() const { return tree_->is_token(id_); }
  bool is_built() const { return tree_->is_built(id_); }
  std::string_view text() const { return tree_->text(id_); }
  std::string_view trivia() const { return tree_->trivia(id_); }

  SyntaxNode first() const { return {*tree_, tree_->first_child(id_)}; }
  SyntaxNode last() const { return {*tree_, tree_->last_child(id_)}; }
  SyntaxNode next() const { return {*tree_, tree_->next(id_)}; }
  SyntaxNode first_token() const { return !*this || is_token() ? *this : first().first_token(); }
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

  Diagnostic diagnose(FindingKind kind, std::string message) const {
    return tree_->diagnose(id_, kind, std::move(message));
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
