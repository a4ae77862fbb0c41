// The comments and the line breaks before a token.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "warpsmith/amdgcn/ir.hpp"

namespace warpsmith::amdgcn {

struct Comment {
  std::string_view text;
  int line_breaks_before;
  std::string_view blanks_before;
};

struct Trivia {
  std::vector<Comment> comments;
  int last_line_breaks = 0;
};

Trivia split_trivia(std::string_view trivia);

/// A line of metadata with its indentation and spacing, and with no comment.
std::string entry_text(Node entry);

}  // namespace warpsmith::amdgcn
