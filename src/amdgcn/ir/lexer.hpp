#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "warpsmith/amdgcn/ir.hpp"

namespace warpsmith::amdgcn {

/// Kind `null` marks invalid text: a stray byte, or an unterminated string or comment.
struct Token {
  Kind kind = Kind::null;
  std::uint32_t offset = 0;
  std::uint32_t length = 0;
  std::uint32_t trivia_length = 0;
  bool starts_line = false;  ///< A line break within a block comment does not count.
};

/// The token after the trivia that begins at `from`.
Token token_at(std::string_view source, std::size_t from);

/// Returns the length of the comment at the start of `text`, or 0 if there is none or it is
/// unclosed. `#` starts a comment only at the beginning of a line.
std::size_t comment_length(std::string_view text, bool is_first_on_line);

constexpr bool is_line_break(char c) {
  return c == '\n' || c == '\r';
}

constexpr bool is_blank(char c) {
  return c == ' ' || c == '\t' || c == '\0' || c == '\f' || c == '\v';
}

constexpr bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

constexpr bool is_name_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_' || c == '.' ||
         c == '$';
}

}  // namespace warpsmith::amdgcn
