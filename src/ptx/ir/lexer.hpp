#pragma once

#include <cstdint>
#include <string_view>

#include "warpsmith/ptx/ir.hpp"

namespace warpsmith::ptx {

struct Token {
  Kind kind = Kind::null;  ///< Stays `null` for an unterminated comment or string.
  char symbol = 0;         ///< The character of a one-character punctuation token.
  std::uint32_t offset = 0;
  std::uint32_t length = 0;
  std::uint32_t trivia_length = 0;
};

/// Cuts PTX into tokens. A character that starts no other token is punctuation, and is left for
/// the parser to refuse.
class Lexer {
 public:
  explicit Lexer(std::string_view text) : text_(text) {}

  Token next();

 private:
  char at(std::size_t index) const { return index < text_.size() ? text_[index] : '\0'; }
  std::size_t skip_while(std::size_t index, std::uint8_t classes) const;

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

/// The kind of token that `text` is, or `null` unless it is exactly one.
Kind token_kind(std::string_view text);

}  // namespace warpsmith::ptx
