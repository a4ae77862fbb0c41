#include "ptx/ir/token_stream.hpp"

#include <utility>

#include <fmt/core.h>

namespace warpsmith::ptx {
namespace {

std::string describe(Kind kind, std::string_view text) {
  if (kind == Kind::end) {
    return "the end of the file";
  }
  const auto first = static_cast<unsigned char>(text.front());
  if (first < 0x20 || first >= 0x7F) {
    return fmt::format("the byte 0x{:02X}, which PTX does not allow here", first);
  }
  return fmt::format("'{}'", text.substr(0, 40));
}

}  // namespace

bool TokenStream::starts_line() const {
  return kind() == Kind::end || trivia().find_first_of("\r\n") != std::string_view::npos;
}

Token TokenStream::peek() const {
  Token token;
  Lexer(lexer_).next(token);
  return token;
}

void TokenStream::refuse_token() const {
  if (token_.kind == Kind::null) {
    fail(FindingKind::syntax,
         text() == "\"" ? "this string has no closing quote" : "this comment has no closing '*/'");
  }
  fail(FindingKind::limit, "this token is longer than the limit of 16 MiB");
}

[[gnu::always_inline]] inline void TokenStream::advance() {
  lexer_.next(token_);
  if (token_.kind == Kind::null || token_.length > SyntaxTree::max_token_bytes) {
    refuse_token();
  }
}

TokenStream::TokenStream(SyntaxTree& tree) : tree_(tree), source_(tree.source()), lexer_(source_) {
  advance();
}

NodeId TokenStream::take() {
  const NodeId id = tree_.source_token(static_cast<std::uint8_t>(token_.kind), token_.offset,
                                       token_.length, token_.trivia_length);
  advance();
  return id;
}

NodeId TokenStream::take_source() {
  lexer_.extend_over_source(token_);
  if (kind() != Kind::string) {
    fail(FindingKind::syntax, "this .source_begin has no .source_end on a line of its own");
  }
  if (token_.length > SyntaxTree::max_token_bytes) {
    refuse_token();
  }
  return take();
}

void TokenStream::expect(NodeId parent, char wanted) {
  if (!accept(parent, wanted)) {
    fail_expecting(fmt::format("'{}'", wanted));
  }
}

void TokenStream::expect(NodeId parent, Kind wanted, std::string_view description) {
  if (kind() != wanted) {
    fail_expecting(description);
  }
  take_into(parent);
}

void TokenStream::fail_expecting(std::string_view wanted) const {
  // A token that is missing at the end of a line is reported on that line, not at the next
  // statement.
  const bool is_at_line_end = starts_line() && (wanted == "';'" || kind() == Kind::end);
  const std::size_t offset = token_.offset - (is_at_line_end ? token_.trivia_length : 0);
  throw Error(tree_.diagnose_offset(
      offset, FindingKind::syntax,
      fmt::format("expected {}, but found {}", wanted, describe(kind(), text()))));
}

void TokenStream::fail(FindingKind kind, std::string message) const {
  throw Error(tree_.diagnose_offset(token_.offset, kind, std::move(message)));
}

void TokenStream::fail_at(NodeId node, std::string message) const {
  throw Error(tree_.diagnose(node, FindingKind::syntax, std::move(message)));
}

bool TokenStream::skip_statement(std::uint32_t start, int depth) {
  if (kind() == Kind::null || kind() == Kind::end || depth_ > max_nesting) {
    return false;
  }
  depth_ = depth;
  // Stop at the end of the line too, in case the statement only lacks its `;`.
  while (kind() != Kind::end && (token_.offset == start || !starts_line())) {
    const bool is_last = symbol() == ';';
    advance();
    if (is_last) {
      break;
    }
  }
  return true;
}

void TokenStream::enter() {
  if (++depth_ > max_nesting) {
    fail(FindingKind::limit, fmt::format("nesting is deeper than the limit of {}", max_nesting));
  }
}

}  // namespace warpsmith::ptx
