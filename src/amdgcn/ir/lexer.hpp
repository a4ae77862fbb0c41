#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "support/syntax/character_table.hpp"
#include "warpsmith/amdgcn/ir.hpp"

namespace warpsmith::amdgcn {

/// Kind `null` marks invalid text: a stray byte, or an unterminated string or comment.
struct Token {
  Kind kind = Kind::null;
  char symbol = 0;           ///< The character of a one-character punctuation token.
  bool starts_line = false;  ///< A line break within a block comment does not count.
  std::uint32_t offset = 0;
  std::uint32_t length = 0;
  std::uint32_t trivia_length = 0;
};

/// The token after the trivia that begins at `from`. `source` must be followed by a NUL, as the
/// characters of a `std::string` are.
Token token_at(std::string_view source, std::size_t from);

/// Returns the length of the comment at the start of `text`, or 0 if there is none or it is
/// unclosed. `#` starts a comment only at the beginning of a line. `text` must be part of a string
/// that ends with a NUL.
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

namespace characters {

inline constexpr std::uint8_t space = 1;
inline constexpr std::uint8_t digit = 2;
inline constexpr std::uint8_t plain = 4;         // May be in a name, and means nothing more there.
inline constexpr std::uint8_t odd = 8;           // May be in a name, for a macro or a relocation.
inline constexpr std::uint8_t lone_symbol = 16;  // Punctuation that never starts a longer token.

inline constexpr CharacterTable table = {
    {" \t", space},
    {"0123456789", digit | plain},
    {"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_.$", plain},
    {"\\@?", odd},
    {",:()[]{}+-*", lone_symbol},
};

constexpr bool is(char c, std::uint8_t classes) {
  return table.is_in_any(c, classes);
}

}  // namespace characters

/// Does the same as `token_at`, with a fast path. Nearly every token is a plain name, a decimal
/// integer or a comma, on the same line as the one before it.
[[gnu::always_inline]] inline void read_token(std::string_view source, std::size_t from,
                                              Token& token) {
  using namespace characters;
  const char* text =
      source.data();  // NOLINT(bugprone-suspicious-stringview-data-usage): a NUL follows.
  const auto skip_while = [text](std::size_t index, std::uint8_t classes) {
    while (is(text[index], classes)) {
      ++index;
    }
    return index;
  };
  const std::size_t start = skip_while(from, space);
  const char first = text[start];
  std::size_t end = start + 1;
  Kind kind = Kind::null;
  if (is(first, lone_symbol)) {
    kind = Kind::punctuation;
  } else if (is(first, digit)) {
    end = skip_while(end, digit);
    kind = is(text[end], plain | odd) ? Kind::null : Kind::number;
  } else if (is(first, plain) && first != '.') {
    end = skip_while(end, plain);
    kind = is(text[end], odd) ? Kind::null : Kind::name;
  }
  if (kind == Kind::null || from == 0) {
    token = token_at(source, from);
    return;
  }
  token.kind = kind;
  token.symbol = kind == Kind::punctuation ? first : '\0';
  token.starts_line = false;
  token.offset = static_cast<std::uint32_t>(start);
  token.length = static_cast<std::uint32_t>(end - start);
  token.trivia_length = static_cast<std::uint32_t>(start - from);
}

}  // namespace warpsmith::amdgcn
