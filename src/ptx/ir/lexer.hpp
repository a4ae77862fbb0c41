#pragma once

#include <cstdint>
#include <string_view>

#include "support/syntax/character_table.hpp"
#include "warpsmith/ptx/ir.hpp"

namespace warpsmith::ptx {

/// Finds the line break or the NUL that ends the `//` comment at `start`, or returns `npos`. As in
/// ptxas, a carriage return is a line break only before a line feed.
std::size_t end_of_line_comment(std::string_view text, std::size_t start);

namespace characters {

inline constexpr std::uint8_t blank = 1;
inline constexpr std::uint8_t digit = 2;
inline constexpr std::uint8_t hex_digit = 4;
inline constexpr std::uint8_t name_part = 8;
inline constexpr std::uint8_t lone_symbol = 16;  // Punctuation that never starts a longer token.

inline constexpr CharacterTable table = {
    {" \t\r\n\v\f", blank},
    {"0123456789", digit | hex_digit | name_part},
    {"abcdefABCDEF", hex_digit | name_part},
    {"ghijklmnopqrstuvwxyzGHIJKLMNOPQRSTUVWXYZ_$", name_part},
    {",;:()[]{}+-*", lone_symbol},
};

constexpr bool is(char c, std::uint8_t classes) {
  return table.is_in_any(c, classes);
}

}  // namespace characters

struct Token {
  Kind kind = Kind::null;  ///< Stays `null` for an unterminated comment or string.
  char symbol = 0;         ///< The character of a one-character punctuation token.
  std::uint32_t offset = 0;
  std::uint32_t length = 0;
  std::uint32_t trivia_length = 0;
};

/// Splits PTX into tokens. A character that starts no other token becomes punctuation, which the
/// parser then rejects.
class Lexer {
 public:
  /// `text` must be followed by a NUL, as the characters of a `std::string` are.
  explicit Lexer(std::string_view text) : text_(text) {}

  void next(Token& token);

  /// Extends the last token, `.source_begin`, over the raw text that follows and the line that has
  /// only `.source_end`. It becomes a string, or stays as it is if there is no such line.
  void extend_over_source(Token& token);

 private:
  char at(std::size_t index) const { return index < text_.size() ? text_[index] : '\0'; }
  std::size_t skip_while(std::size_t index, std::uint8_t classes) const {
    while (characters::is(*(text_.data() + index), classes)) {
      ++index;
    }
    return index;
  }

  Token next_of_any_kind();
  void skip_trivia();
  std::size_t past_odd_trivia() const;
  Kind scan();
  Kind scan_word();
  Kind scan_number();
  Kind scan_string();
  Kind scan_punctuation();
  std::size_t past_decimal(std::size_t index) const;

  std::string_view text_;
  std::size_t position_ = 0;
};

// This is the fast path. Nearly every token is a plain name, a modifier, a decimal integer or a
// comma, with only whitespace before it.
[[gnu::always_inline]] inline void Lexer::next(Token& token) {
  using namespace characters;
  const char* text = text_.data();
  const std::size_t start = skip_while(position_, blank);
  const char first = text[start];
  std::size_t end = start + 1;
  Kind kind = Kind::null;
  if (is(first, lone_symbol)) {
    kind = Kind::punctuation;
  } else if (is(first, digit)) {
    end = skip_while(end, digit);
    kind = is(text[end], name_part) || text[end] == '.' ? Kind::null : Kind::integer;
  } else if (first == '.' && is(text[end], name_part) && !is(text[end], digit)) {
    end = skip_while(end, name_part);
    kind = text[end] == ':' ? Kind::null : Kind::word;
  } else if (is(first, name_part) || (first == '%' && is(text[end], name_part))) {
    end = skip_while(end, name_part);
    kind = Kind::name;
  }
  if (kind == Kind::null) {
    token = next_of_any_kind();
    return;
  }
  token.kind = kind;
  token.symbol = kind == Kind::punctuation ? first : '\0';
  token.offset = static_cast<std::uint32_t>(start);
  token.length = static_cast<std::uint32_t>(end - start);
  token.trivia_length = static_cast<std::uint32_t>(start - position_);
  position_ = end;
}

/// Returns the kind of token that `text` is, or `null` unless it is exactly one token.
Kind token_kind(std::string_view text);

}  // namespace warpsmith::ptx
