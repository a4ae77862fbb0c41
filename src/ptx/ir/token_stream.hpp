#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "ptx/ir/lexer.hpp"

namespace warpsmith::ptx {

/// The parser's view of its input: the current token, and ways to move it into the tree.
class TokenStream {
 public:
  static constexpr int max_nesting = 4096;

  explicit TokenStream(SyntaxTree& tree);

  Kind kind() const { return token_.kind; }
  char symbol() const { return token_.symbol; }
  std::string_view text() const { return {source_.data() + token_.offset, token_.length}; }
  std::string_view trivia() const {
    return {source_.data() + token_.offset - token_.trivia_length, token_.trivia_length};
  }
  bool starts_line() const;
  Token peek() const;

  NodeId group(Kind kind) { return tree_.add_group(static_cast<std::uint8_t>(kind)); }
  void append(NodeId parent, NodeId child) { tree_.append(parent, child); }

  /// Makes a node of the current token and moves on.
  NodeId take();
  void take_into(NodeId parent) { append(parent, take()); }
  bool accept(NodeId parent, char wanted) {
    const bool is_there = symbol() == wanted;
    if (is_there) {
      take_into(parent);
    }
    return is_there;
  }
  /// Takes the text from `.source_begin` to `.source_end` as one string.
  NodeId take_source();
  void expect(NodeId parent, char wanted);
  void expect(NodeId parent, Kind wanted, std::string_view description);

  [[noreturn]] void fail_expecting(std::string_view wanted) const;
  [[noreturn]] void fail(FindingKind kind, std::string message) const;
  [[noreturn]] void fail_at(NodeId node, std::string message) const;

  /// Enters one level of nesting. Limiting the tree's depth bounds the stack use of recursive
  /// walks.
  void enter();
  void leave() { --depth_; }
  int depth() const { return depth_; }

  /// Recovers from an error by skipping the rest of the statement that began at `start`. Returns
  /// whether parsing can continue.
  bool skip_statement(std::uint32_t start, int depth);
  std::uint32_t offset() const { return token_.offset; }

 private:
  void advance();
  [[noreturn]] void refuse_token() const;

  SyntaxTree& tree_;
  std::string_view source_;
  Lexer lexer_;
  Token token_;
  int depth_ = 0;
};

/// Parses an operand or a constant expression.
NodeId parse_expression(TokenStream& in);

}  // namespace warpsmith::ptx
