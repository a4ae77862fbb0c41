#include "amdgcn/ir/trivia.hpp"

#include <utility>

#include "amdgcn/ir/lexer.hpp"

namespace warpsmith::amdgcn {

namespace {

std::string_view end_blanks(std::string_view text) {
  return text.substr(text.find_last_not_of(" \t") + 1);
}

}  // namespace

Trivia split_trivia(std::string_view trivia) {
  Trivia parts;
  for (std::size_t at = 0; at < trivia.size();) {
    const std::string_view rest = trivia.substr(at);
    const std::size_t length = comment_length(rest, true);
    if (length > 0) {
      parts.comments.push_back({rest.substr(0, length), std::exchange(parts.last_line_breaks, 0),
                                end_blanks(trivia.substr(0, at))});
    } else if (is_line_break(rest[0]) && !rest.starts_with("\r\n")) {
      ++parts.last_line_breaks;
    }
    at += length > 0 ? length : 1;
  }
  return parts;
}

std::string entry_text(Node entry) {
  std::string text;
  for (const Node token : entry.children()) {
    const std::string_view blanks = end_blanks(token.trivia());
    const bool follows_comment = blanks.empty() && !token.trivia().empty() && !text.empty();
    text += follows_comment ? " " : blanks;
    text += token.text();
  }
  return text;
}

}  // namespace warpsmith::amdgcn
