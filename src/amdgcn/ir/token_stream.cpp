#include "amdgcn/ir/token_stream.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace warpsmith::amdgcn {

TokenStream::TokenStream(SyntaxTree& tree)
    : tree_(tree), source_(tree.source()), next_(token_at(source_, 0)) {}

std::string_view TokenStream::rest_of_line() const {
  const std::string_view rest = source_.substr(next_.offset);
  return {rest.begin(), std::ranges::find_if(rest, is_line_break)};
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

void TokenStream::fail_on_limit(const char* message) const {
  throw Error(tree_.diagnose_offset(next_.offset, FindingKind::limit, message));
}

}  // namespace warpsmith::amdgcn
