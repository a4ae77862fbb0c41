#include "warpsmith/support/text.hpp"

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <numeric>

#include <cxxabi.h>
#include <fmt/core.h>

#include "support/affixes.hpp"
#include "support/encoding.hpp"
#include "warpsmith/support/error.hpp"

namespace warpsmith {
namespace {

bool is_one_swap_apart(std::string_view a, std::string_view b) {
  const auto at = static_cast<std::size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
  return a.size() == b.size() && at + 1 < a.size() && a[at] == b[at + 1] && a[at + 1] == b[at] &&
         a.substr(at + 2) == b.substr(at + 2);
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  if (is_one_swap_apart(a, b)) {
    return 1;
  }
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char from : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const std::size_t replaced = diagonal + (from == b[j] ? 0 : 1);
      diagonal = row[j + 1];
      row[j + 1] = std::min({replaced, row[j] + 1, row[j + 1] + 1});
    }
  }
  return row.back();
}

// Consumes a name that follows its length, as in "4tile". Returns nothing if there is none.
std::string_view take_mangled_name(std::string_view& text) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const std::size_t length = parse_number<std::size_t>(text.substr(0, digits)).value_or(0);
  if (length == 0 || length > text.size() - digits) {
    return {};
  }
  const std::string_view name = text.substr(digits, length);
  text.remove_prefix(digits + length);
  return name;
}

// The C++ library refuses a symbol of more than 1,024 characters, as CUTLASS and CUB have. This
// gives its name without the arguments: "cub::sort<...>", or for a variable in it, "...::tile".
std::string outline_of(std::string_view symbol) {
  std::string_view rest = symbol.substr(2);
  const bool is_local = remove_prefix(rest, "Z");
  remove_prefix(rest, "N");
  remove_prefix(rest, "K");
  std::vector<std::string> names;
  for (std::string_view name = take_mangled_name(rest); !name.empty();
       name = take_mangled_name(rest)) {
    names.emplace_back(name);
  }
  if (names.empty() || !rest.starts_with('I')) {
    return std::string(symbol);
  }
  names.back() += "<...>";
  for (std::size_t end = rest.size(); is_local && end-- > 0;) {
    std::string_view tail = rest.substr(end);
    const std::string_view name = remove_prefix(tail, "E") ? take_mangled_name(tail) : "";
    if (!name.empty() && tail.empty()) {
      names.emplace_back(name);
      break;
    }
  }
  return join(names, "::");
}

}  // namespace

void require_not_utf16(std::string_view text, const std::string& file) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    throw Error(
        Diagnostic{FindingKind::encoding, "the file is UTF-16; save it as UTF-8", file, 1, 1});
  }
}

bool remove_prefix(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  text.remove_prefix(found ? prefix.size() : 0);
  return found;
}

bool remove_suffix(std::string_view& text, std::string_view suffix) {
  const bool found = text.ends_with(suffix);
  text.remove_suffix(found ? suffix.size() : 0);
  return found;
}

std::string_view cut(std::string_view& text, std::string_view separator) {
  const std::size_t at = text.find(separator);
  const std::string_view rest =
      at == std::string_view::npos ? "" : text.substr(at + separator.size());
  text = text.substr(0, at);
  return rest;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (auto end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) {
    return {};
  }
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), [](char c) {
    return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  });
  return lower;
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
  std::string text;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    text += i == 0 ? std::string_view() : separator;
    text += parts[i];
  }
  return text;
}

std::string demangled(std::string_view symbol) {
  // In separate compilation, nvcc puts "__nv_static_", a length and the file's identifier of that
  // length before a name with internal linkage.
  if (std::string_view rest = symbol; remove_prefix(rest, "__nv_static_")) {
    const std::string_view identified = cut(rest, "_");
    const std::optional<std::uint16_t> length = parse_number<std::uint16_t>(rest);
    symbol = length && *length + 1U < identified.size() ? identified.substr(*length + 1U) : symbol;
  }
  std::string text(symbol);
  if (symbol.starts_with("_Z")) {
    const std::unique_ptr<char, decltype(&std::free)> plain(
        abi::__cxa_demangle(text.c_str(), nullptr, nullptr, nullptr), &std::free);
    text = plain ? plain.get() : outline_of(symbol);
  }
  return text;
}

std::string one_of(std::span<const std::string> choices) {
  if (choices.size() < 2) {
    return join(choices, "");
  }
  return join(choices.first(choices.size() - 1), ", ") + " or " + choices.back();
}

std::string count_of(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string suggestion(std::string_view word, std::span<const std::string> candidates) {
  constexpr std::size_t longest_word = 256;
  if (word.size() > longest_word) {
    return "";
  }
  std::size_t best_distance = word.size() / 3 + 2;
  std::string best;
  for (const std::string& candidate : candidates) {
    const std::size_t distance = edit_distance(word, candidate);
    if (distance < best_distance) {
      best_distance = distance;
      best = candidate;
    }
  }
  return best.empty() ? "" : fmt::format("; did you mean '{}'?", best);
}

}  // namespace warpsmith
