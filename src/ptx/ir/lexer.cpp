#include "ptx/ir/lexer.hpp"

#include <string>

#include "support/encoding.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::ptx {

using namespace characters;

std::size_t end_of_line_comment(std::string_view text, std::size_t start) {
  const std::size_t end = text.find_first_of(std::string_view("\n\0", 2), start);
  return end != std::string_view::npos && text[end - 1] == '\r' ? end - 1 : end;
}

void Lexer::extend_over_source(Token& token) {
  constexpr std::string_view closer = ".source_end";
  for (std::size_t at = text_.find('\n', position_); at != std::string_view::npos;) {
    const std::size_t start = at + 1;
    at = text_.find('\n', start);
    const std::string_view line = text_.substr(start, at - start);
    if (trim(line) == closer) {
      position_ = start + line.find(closer) + closer.size();
      token.kind = Kind::string;
      token.length = static_cast<std::uint32_t>(position_ - token.offset);
      return;
    }
  }
}

// Skips a comment, a byte order mark, or the trailing NULs of PTX saved from a C string.
std::size_t Lexer::past_odd_trivia() const {
  const std::string_view rest = text_.substr(position_);
  if (rest.starts_with("//")) {
    return std::min(end_of_line_comment(text_, position_), text_.size());
  }
  if (rest.starts_with("/*")) {
    const std::size_t close = text_.find("*/", position_ + 2);
    return close == std::string_view::npos ? position_ : close + 2;
  }
  if (position_ == 0 && rest.starts_with(byte_order_mark)) {
    return byte_order_mark.size();
  }
  constexpr std::string_view padding("\0 \t\r\n", 5);
  return rest.find_first_not_of(padding) == std::string_view::npos ? text_.size() : position_;
}

void Lexer::skip_trivia() {
  while (true) {
    position_ = skip_while(position_, blank);
    const char c = at(position_);
    if (c != '/' && c != '\0' && c != byte_order_mark[0]) {
      return;
    }
    const std::size_t past = past_odd_trivia();
    if (past == position_) {
      return;
    }
    position_ = past;
  }
}

Token Lexer::next_of_any_kind() {
  const std::size_t trivia_start = position_;
  skip_trivia();
  const std::size_t start = position_;
  const Kind kind = start == text_.size() ? Kind::end : scan();
  const std::size_t length = position_ - start;
  return {.kind = kind,
          .symbol = kind == Kind::punctuation && length == 1 ? text_[start] : '\0',
          .offset = static_cast<std::uint32_t>(start),
          .length = static_cast<std::uint32_t>(length),
          .trivia_length = static_cast<std::uint32_t>(start - trivia_start)};
}

Kind Lexer::scan() {
  const char c = text_[position_];
  if (is(c, digit)) {
    return scan_number();
  }
  if (is(c, name_part) || (c == '%' && is(at(position_ + 1), name_part))) {
    position_ = skip_while(position_ + 1, name_part);
    return Kind::name;
  }
  if (c == '.' && is(at(position_ + 1), name_part)) {
    return scan_word();
  }
  return c == '"' ? scan_string() : scan_punctuation();
}

Kind Lexer::scan_word() {
  // `.5` is a number, but `.2d` and `.16x64b` are modifiers.
  if (is(at(position_ + 1), digit) && !is(at(past_decimal(position_)), name_part)) {
    position_ = past_decimal(position_);
    return Kind::real;
  }
  position_ = skip_while(position_ + 1, name_part);
  while (at(position_) == ':' && at(position_ + 1) == ':' && is(at(position_ + 2), name_part)) {
    position_ = skip_while(position_ + 2, name_part);
    if (at(position_) == ':' && is(at(position_ + 1), digit)) {  // The ratio in `.sp::2:4`.
      position_ = skip_while(position_ + 1, digit);
    }
  }
  return Kind::word;
}

std::size_t Lexer::past_decimal(std::size_t index) const {
  index = skip_while(index, digit);
  if (at(index) == '.') {
    index = skip_while(index + 1, digit);
  }
  if (at(index) == 'e' || at(index) == 'E') {
    const bool has_sign = at(index + 1) == '+' || at(index + 1) == '-';
    const std::size_t exponent = index + (has_sign ? 2 : 1);
    return is(at(exponent), digit) ? skip_while(exponent, digit) : index;
  }
  return index;
}

Kind Lexer::scan_number() {
  const char prefix = text_[position_] == '0' ? at(position_ + 1) : '\0';
  const bool is_single = prefix == 'f' || prefix == 'F';
  if (is_single || prefix == 'd' || prefix == 'D') {
    const std::size_t past = position_ + 2 + (is_single ? 8 : 16);
    if (skip_while(position_ + 2, hex_digit) == past) {
      position_ = past;
      return Kind::real;
    }
  }
  if ((prefix == 'x' || prefix == 'X') && is(at(position_ + 2), hex_digit)) {
    position_ = skip_while(position_ + 2, hex_digit);
  } else if ((prefix == 'b' || prefix == 'B') && is(at(position_ + 2), digit)) {
    position_ = skip_while(position_ + 2, digit);
  } else {
    const std::size_t past_digits = skip_while(position_, digit);
    position_ = past_decimal(past_digits);
    if (position_ != past_digits) {
      return Kind::real;
    }
  }
  position_ += at(position_) == 'U' ? 1 : 0;
  return Kind::integer;
}

Kind Lexer::scan_string() {
  // A backslash is not an escape, so Windows paths appear in `.file` unchanged. A string may run
  // over several lines.
  const std::size_t close = text_.find('"', position_ + 1);
  const bool is_closed = close != std::string_view::npos;
  position_ = is_closed ? close + 1 : position_ + 1;
  return is_closed ? Kind::string : Kind::null;
}

Kind Lexer::scan_punctuation() {
  const char first = text_[position_++];
  const char second = at(position_);
  switch (first) {
    case '/':
      return second == '*' ? Kind::null : Kind::punctuation;
    case '<':
    case '>':
      position_ += second == first || second == '=' ? 1 : 0;
      break;
    case '=':
    case '!':
      position_ += second == '=' ? 1 : 0;
      break;
    case '&':
    case '|':
    case '@':
      position_ += second == first ? 1 : 0;
      break;
    default:
      break;
  }
  return Kind::punctuation;
}

Kind token_kind(std::string_view text) {
  const std::string terminated(text);
  Token token;
  Lexer(terminated).next(token);
  return token.length == text.size() && token.kind != Kind::end ? token.kind : Kind::null;
}

}  // namespace warpsmith::ptx
