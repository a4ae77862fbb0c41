#include "amdgcn/ir/trivia.hpp"

#include <utility>

#include "amdgcn/ir/lexer.hpp"

namespace warpsmith::amdgcn {

Trivia split_trivia(std::string_view trivia) {
  Trivia parts;
  while (!trivia.empty()) {
    const std::size_t length = comment_length(trivia, true);
    if (length > 0) {
      parts.comments.push_back(
          {trivia.substr(0, length), std::exchange(parts.last_line_breaks, 0)});
    } else if (is_line_break(trivia[0]) && !trivia.starts_with("\r\n")) {
      ++parts.last_line_breaks;
    }
    trivia.remove_prefix(length > 0 ? length : 1);
  }
  return parts;
}

std::string entry_text(Node entry) {
  std::string text;
  for (const Node token : entry.children()) {
    const std::string_view trivia = token.trivia();
    const std::size_t blanks = trivia.size() - (trivia.find_last_not_of(" \t") + 1);
    text += blanks == 0 && !trivia.empty() && !text.empty() ? " "
                                                            : trivia.substr(trivia.size() - blanks);
    text += token.text();
  }
  return text;
}

}  // namespace warpsmith::amdgcn
