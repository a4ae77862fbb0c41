#include "support/syntax/cpp_writer.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <cmath>
#include <cstdlib>
#include <limits>

#include <fmt/core.h>

#include "support/affixes.hpp"
#include "support/register_types.hpp"
#include "support/syntax/cpp_names.hpp"
#include "warpsmith/support/text.hpp"
#include "warpsmith/support/type.hpp"

namespace warpsmith {
namespace {

constexpr std::size_t columns = 100;
constexpr std::size_t npos = std::string_view::npos;

// Finds a space that follows a comma outside a string literal: the last one within `room`, or else
// the first one beyond it.
std::size_t break_place(std::string_view text, std::size_t room) {
  std::size_t place = npos;
  bool is_in_string = text.starts_with('"');
  for (std::size_t i = 1; i < text.size() && (i <= room || place == npos); ++i) {
    if (is_in_string && text[i] == '\\') {
      ++i;
    } else if (text[i] == '"') {
      is_in_string = !is_in_string;
    } else if (!is_in_string && text[i] == ' ' && text[i - 1] == ',') {
      place = i;
    }
  }
  return place;
}

bool is_reserved(std::string_view name) {
  constexpr std::array<std::string_view, 10> used = {
      "k", "module", "symbols", "ptx", "mem", "std", "warpsmith", "main", "build_module", "i386"};
  return is_cpp_keyword(name) || type_named(name) || contains(used, name);
}

std::string with_point(const std::string& digits) {
  return digits.find_first_of(".e") == npos ? digits + ".0" : digits;
}

}  // namespace

void CppWriter::line(std::string_view text) {
  for (std::size_t blanks = indentation_;; blanks = indentation_ + 4) {
    const std::size_t room = columns - std::min(blanks, columns / 2);
    const std::size_t place = text.size() <= room ? npos : break_place(text, room);
    text_.append(blanks, ' ').append(text.substr(0, place)).append("\n");
    if (place == npos) {
      return;
    }
    text.remove_prefix(place + 1);
  }
}

void CppWriter::blank_line() {
  if (!text_.empty() && !text_.ends_with("\n\n") && !text_.ends_with("{\n")) {
    text_ += '\n';
  }
}

void CppWriter::comment(std::string_view text) {
  std::string plain(text);
  std::ranges::replace_if(plain, [](char c) { return c >= 0 && c < ' '; }, ' ');
  // A backslash at the end would carry the comment on to the next line.
  plain.erase(plain.find_last_not_of(" \\") + 1);
  const std::size_t room = columns - 3 - std::min(indentation_, columns / 2);
  for (std::string_view rest = trim(plain); !rest.empty();) {
    std::size_t place = rest.size() <= room ? npos : rest.rfind(' ', room);
    place = place != npos && rest[place - 1] == '\\' ? npos : place;
    const std::string_view part = trim(rest.substr(0, place));
    text_.append(indentation_, ' ')
        .append("// ")
        .append(part)
        .append(part.ends_with('\\') ? ".\n" : "\n");
    rest = place == npos ? "" : trim(rest.substr(place));
  }
}

void CppWriter::open(std::string_view text) {
  line(text);
  indentation_ += 2;
}

void CppWriter::close(std::string_view text) {
  indentation_ -= 2;
  if (text_.ends_with("\n\n")) {
    text_.pop_back();
  }
  line(text);
}

void CppWriter::reopen(std::string_view text) {
  close(text);
  indentation_ += 2;
}

std::string Identifiers::claim(std::string_view wanted) {
  std::string stem;
  for (const char c : wanted) {
    if (std::isalnum(static_cast<unsigned char>(c)) != 0) {
      stem += static_cast<char>(std::tolower(c));
    } else if (!stem.empty() && !stem.ends_with('_')) {
      stem += '_';
    }
  }
  stem.erase(stem.find_last_not_of('_') + 1);
  if (stem.empty() || std::isdigit(static_cast<unsigned char>(stem[0])) != 0) {
    stem.insert(0, "v");
  }
  int& suffix = last_suffix_[stem];
  const int suffix_before = suffix;
  std::string name = stem;
  while (is_reserved(name) || taken_.contains(name)) {
    suffix = std::max(suffix + 1, 2);
    name = fmt::format("{}_{}", stem, suffix);
  }
  taken_.insert(name);
  order_.push_back({name, std::move(stem), suffix_before});
  return name;
}

void Identifiers::release_to(std::size_t count) {
  for (; order_.size() > count; order_.pop_back()) {
    taken_.erase(order_.back().name);
    last_suffix_[order_.back().stem] = order_.back().suffix_before;
  }
}

std::string short_name(std::string_view name) {
  std::string outer;
  int depth = 0;
  for (const char c : demangled(name)) {
    depth += c == '<' || c == '(' ? 1 : 0;
    outer.append(depth == 0 ? 1 : 0, c);
    depth -= c == '>' || c == ')' ? 1 : 0;
  }
  std::string_view last = outer;
  remove_suffix(last, " const");
  return std::string(last.substr(last.find_last_of(": ") + 1));
}

std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    if (c == '\n' || c == '\t') {
      literal += c == '\n' ? "\\n" : "\\t";
    } else {
      literal.append(c == '"' || c == '\\' || (c == '?' && literal.ends_with('?')) ? "\\" : "")
          .append(1, c);
    }
  }
  return literal + '"';
}

std::string integer_literal(std::int64_t value, bool is_hexadecimal) {
  const bool has_no_decimal = value == std::numeric_limits<std::int64_t>::min();
  return is_hexadecimal || has_no_decimal ? fmt::format("0x{:X}", static_cast<std::uint64_t>(value))
                                          : std::to_string(value);
}

std::string float_literal(float value) {
  if (!std::isfinite(value)) {
    return fmt::format("std::bit_cast<float>(0x{:08X}U)", std::bit_cast<std::uint32_t>(value));
  }
  return with_point(fmt::format("{}", value)) + "F";
}

std::string double_literal(double value) {
  if (!std::isfinite(value)) {
    return fmt::format("std::bit_cast<double>(0x{:016X}ULL)", std::bit_cast<std::uint64_t>(value));
  }
  return with_point(fmt::format("{}", value));
}

}  // namespace warpsmith
