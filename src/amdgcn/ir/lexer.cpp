#include "amdgcn/ir/lexer.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "support/encoding.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::amdgcn {
namespace {

// A word includes a relocation's `@`, and a macro's `\name`, `\@`, `\+` and `\()`.
std::size_t word_length(std::string_view text) {
  std::size_t at = 0;
  while (at < text.size()) {
    if (text[at] == '\\') {
      const std::string_view after = text.substr(at + 1);
      at += after.starts_with("()") ? 3 : 1;
      at += after.starts_with('+') ? 1 : 0;
    } else if (characters::is(text[at], characters::plain | characters::odd)) {
      ++at;
    } else {
      break;
    }
  }
  return at;
}

std::size_t number_length(std::string_view text) {
  const std::size_t length = word_length(text);
  const bool is_hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  const std::string_view exponents = is_hexadecimal ? "pP" : "eE";
  const bool has_signed_exponent =
      length + 1 < text.size() && contains(exponents, text[length - 1]) &&
      (text[length] == '+' || text[length] == '-') && is_digit(text[length + 1]);
  return has_signed_exponent ? length + 1 + word_length(text.substr(length + 1)) : length;
}

// Returns 0 if the quote is not closed on its line.
std::size_t quoted_length(std::string_view text) {
  for (std::size_t at = 1; at < text.size() && !is_line_break(text[at]); ++at) {
    if (text[at] == text[0]) {
      return at + 1;
    }
    at += text[at] == '\\' && at + 1 < text.size() && !is_line_break(text[at + 1]) ? 1 : 0;
  }
  return 0;
}

std::size_t punctuation_length(std::string_view text) {
  constexpr std::array<std::string_view, 9> pairs = {
      "<<", ">>", "<=", ">=", "==", "!=", "<>", "&&", "||"};
  if (text[0] != ',' && contains(pairs, text.substr(0, 2))) {
    return 2;
  }
  const bool is_printable = text[0] > ' ' && text[0] < '\x7F';
  return is_printable && !text.starts_with("/*") ? 1 : 0;
}

std::pair<Kind, std::size_t> classify(std::string_view text) {
  if (is_digit(text[0]) || (text.size() > 1 && text[0] == '.' && is_digit(text[1]))) {
    return {Kind::number, number_length(text)};
  }
  if (const std::size_t length = word_length(text)) {
    return {Kind::name, length};
  }
  if (text[0] == '"' || text[0] == '\'') {
    return {text[0] == '"' ? Kind::string : Kind::number, quoted_length(text)};
  }
  return {Kind::punctuation, punctuation_length(text)};
}

// A comment's line ends at the first line break. strcspn also stops at a NUL, which is only a
// blank.
std::size_t end_of_line(std::string_view source, std::size_t at) {
  at += std::strcspn(&source[at], "\r\n");
  while (at < source.size() && source[at] == '\0') {
    at += 1 + std::strcspn(&source[at] + 1, "\r\n");
  }
  return std::min(at, source.size());
}

}  // namespace

std::size_t comment_length(std::string_view text, bool is_first_on_line) {
  if (text.starts_with(';') || text.starts_with("//") ||
      (is_first_on_line && text.starts_with('#'))) {
    return end_of_line(text, 0);
  }
  const std::size_t end = text.starts_with("/*") ? text.find("*/", 2) : std::string_view::npos;
  return end == std::string_view::npos ? 0 : end + 2;
}

Token token_at(std::string_view source, std::size_t from) {
  bool starts_line = from == 0;
  std::size_t at = from == 0 && source.starts_with(byte_order_mark) ? byte_order_mark.size() : from;
  while (at < source.size()) {
    const char c = source[at];
    if (characters::is(c, characters::plain)) {
      break;
    }
    if (is_blank(c) || is_line_break(c)) {
      starts_line = starts_line || is_line_break(c);
      ++at;
    } else if (const std::size_t length = comment_length(source.substr(at), starts_line)) {
      at += length;
    } else {
      break;
    }
  }
  Token token = {.kind = Kind::end,
                 .starts_line = starts_line || at == source.size(),
                 .offset = static_cast<std::uint32_t>(at),
                 .trivia_length = static_cast<std::uint32_t>(at - from)};
  if (at < source.size()) {
    const auto [kind, length] = classify(source.substr(at));
    token.kind = length == 0 ? Kind::null : kind;
    token.symbol = token.kind == Kind::punctuation && length == 1 ? source[at] : '\0';
    token.length = static_cast<std::uint32_t>(length);
  }
  return token;
}

}  // namespace warpsmith::amdgcn
