// Helpers for reading text, and for the wording of messages.
#pragma once

#include <algorithm>
#include <charconv>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace warpsmith {

/// Returns nothing unless all of `text` is one number that fits in `T`. A base can be passed for an
/// integer.
template <class T, class... Base>
std::optional<T> parse_number(std::string_view text, Base... base) {
  T value = 0;
  const char* end = std::to_address(text.end());
  const auto [stop, error] = std::from_chars(std::to_address(text.begin()), end, value, base...);
  return error == std::errc() && stop == end ? std::optional(value) : std::nullopt;
}

/// Removes the separator and all that follows it, and returns what followed.
std::string_view cut(std::string_view& text, std::string_view separator);

template <class Range, class T>
bool contains(const Range& range, const T& value) {
  return std::find(std::begin(range), std::end(range), value) != std::end(range);
}

std::vector<std::string_view> split(std::string_view text, char separator);
std::string_view trim(std::string_view text);
/// Only ASCII letters change.
std::string lower_case(std::string_view text);
std::string join(std::span<const std::string> parts, std::string_view separator);

/// The C++ name behind a mangled symbol. Any other text is returned as it is.
std::string demangled(std::string_view symbol);

/// "a", "a or b", "a, b or c".
std::string one_of(std::span<const std::string> choices);

/// "1 operand", "2 operands".
std::string count_of(std::size_t count, std::string_view noun);

/// "; did you mean 'x'?" for the candidate nearest to `word`, or nothing if none is near.
std::string suggestion(std::string_view word, std::span<const std::string> candidates);

}  // namespace warpsmith
