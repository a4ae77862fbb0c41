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
  std::string_view text() const { return {source_.data() + next_.offset, next_.length}; }
  std::size_t offset() const { return next_.offset; }
  bool is_statement_over() const { return next_.starts_line; }
  /// The next token if it is one character of punctuation in the current statement, or else 0.
  char symbol() const { return next_.starts_line ? '\0' : next_.symbol; }
  bool is_at(char wanted) const { return symbol() == wanted; }

  /// From the next token to the end of its line.
  std::string_view rest_of_line() const;

  [[gnu::always_inline]] NodeId take() {
    if (next_.kind == Kind::null) {
      fail_on_stray_text();
    }
    return take_as(next_.kind, next_.length);
  }
  /// Takes `length` bytes as one token, regardless of how the lexer would split them.
  NodeId take_as(Kind kind, std::size_t length) {
    if (length > SyntaxTree::max_token_bytes) {
      fail_on_limit("this token is longer than the limit of 16 MiB");
    }
    const NodeId token =
        tree_.source_token(static_cast<std::uint8_t>(kind), next_.offset,
                           static_cast<std::uint32_t>(length), next_.trivia_length);
    read_token(source_, next_.offset + length, next_);
    return token;
  }

  NodeId group(Kind kind, std::initializer_list<NodeId> children = {}) {
    const NodeId made = tree_.add_group(static_cast<std::uint8_t>(kind));
    for (const NodeId child : children) {
      tree_.append(made, child);
    }
    return made;
  }
  void append(NodeId group, NodeId child) { tree_.append(group, child); }

  [[noreturn]] void fail(const std::string& message) const { fail_at(next_.offset, message); }
  [[noreturn]] void fail_at(std::size_t offset, const std::string& message) const;

  /// Counts one level of nesting for its lifetime. Limiting the depth bounds every recursive walk.
  class Level {
   public:
    explicit Level(TokenStream& stream) : stream_(stream) {
      if (stream.depth_ == 256) {
        stream.fail_on_limit("this is nested over 256 deep");
      }
      ++stream.depth_;
    }
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
    ~Level() { --stream_.depth_; }

   private:
    TokenStream& stream_;
  };

 private:
  [[noreturn]] void fail_on_stray_text() const;
  [[noreturn]] void fail_on_limit(const char* message) const;

  SyntaxTree& tree_;
  std::string_view source_;
  Token next_;
  int depth_ = 0;
};

/// Appends operands and commas to `group` until the statement ends.
void parse_operands(TokenStream& stream, NodeId group);

}  // namespace warpsmith::amdgcn
