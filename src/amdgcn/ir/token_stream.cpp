#include "amdgcn/ir/token_stream.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace warpsmith::amdgcn {
namespace {

constexpr int max_nesting = 256;

}  // namespace

TokenStream::TokenStream(SyntaxTree& tree)
    : tree_(tree), source_(tree.source()), next_(token_at(source_, 0)) {}

std::string_view TokenStream::rest_of_line() const {
  const std::string_view rest = source_.substr(next_.offset);
  return {rest.begin(), std::ranges::find_if(rest, is_line_break)};
}

NodeId TokenStream::take() {
  if (next_.kind == Kind::null) {
    fail_on_stray_text();
  }
  return take_as(next_.kind, next_.length);
}

NodeId TokenStream::take_as(Kind kind, std::size_t length) {
  if (length > SyntaxTree::max_token_bytes) {
    throw Error(tree_.diagnose_offset(next_.offset, FindingKind::limit,
                                      "this token is longer than the limit of 16 MiB"));
  }
  const NodeId token = tree_.source_token(static_cast<std::uint8_t>(kind), next_.offset,
                                          static_cast<std::uint32_t>(length), next_.trivia_length);
  next_ = token_at(source_, next_.offset + length);
  return token;
}

NodeId TokenStream::group(Kind kind, std::initializer_list<NodeId> children) {
  const NodeId made = tree_.add_group(static_cast<std::uint8_t>(kind));
  for (const NodeId child : children) {
    tree_.append(made, child);
  }
  return made;
}

void TokenStream::fail_at(std::size_t offset, const std::string& message) const {
  throw Error(tree_.diagnose_offset(offset, FindingKind::syntax, message));
}

void TokenStream::fail_on_stray_text() const {
  const char first = source_[next_.offset];
  if (first == '/') {
    fail("this comment never ends");
  }
  if (first == '"' || first == '\'') {
    fail("this quote is not closed on its line");
  }
  fail(fmt::format("the byte 0x{:02X} is allowed only in a comment or a string",
                   static_cast<unsigned char>(first)));
}

TokenStream::Level::Level(TokenStream& stream) : stream_(stream) {
  if (stream.depth_ == max_nesting) {
    throw Error(
        stream.tree_.diagnose_offset(stream.offset(), FindingKind::limit,
                                     fmt::format("this is nested over {} deep", max_nesting)));
  }
  ++stream.depth_;
}

}  // namespace warpsmith::amdgcn
