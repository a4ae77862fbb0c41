// The parser's view of the source: one token of lookahead, and the tree that it fills.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>

#include "amdgcn/ir/lexer.hpp"

namespace warpsmith::amdgcn {

class TokenStream {
 public:
  explicit TokenStream(SyntaxTree& tree);

  Kind kind() const { return next_.kind; }
  std::string_view text() const { return source_.substr(next_.offset, next_.length); }
  std::size_t offset() const { return next_.offset; }
  bool is_statement_over() const { return next_.starts_line; }
  /// Whether the next token is `wanted`, and belongs to the current statement.
  bool is_at(std::string_view wanted) const { return !next_.starts_line && text() == wanted; }

  /// From the next token to the end of its line.
  std::string_view rest_of_line() const;

  NodeId take();
  /// Takes `length` bytes as one token, regardless of how the lexer would split them.
  NodeId take_as(Kind kind, std::size_t length);

  NodeId group(Kind kind, std::initializer_list<NodeId> children = {});
  void append(NodeId group, NodeId child) { tree_.append(group, child); }

  [[noreturn]] void fail(const std::string& message) const { fail_at(next_.offset, message); }
  [[noreturn]] void fail_at(std::size_t offset, const std::string& message) const;

  /// Counts one level of nesting for its lifetime. Limiting the depth bounds every recursive walk.
  class Level {
   public:
    explicit Level(TokenStream& stream);
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
    ~Level() { --stream_.depth_; }

   private:
    TokenStream& stream_;
  };

 private:
  [[noreturn]] void fail_on_stray_text() const;

  SyntaxTree& tree_;
  std::string_view source_;
  Token next_;
  int depth_ = 0;
};

/// Appends operands and commas to `group` until the statement ends.
void parse_operands(TokenStream& stream, NodeId group);

}  // namespace warpsmith::amdgcn
