#include "support/text.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <fstream>
#include <memory>
#include <numeric>
#include <system_error>

#include <fmt/core.h>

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

[[noreturn]] void fail_on(std::string_view action, const std::filesystem::path& path) {
  const std::string reason = std::generic_category().message(errno);
  throw Unavailable(fmt::format("cannot {} '{}': {}", action, path.string(), reason));
}

std::string read_all(std::FILE* file, const std::filesystem::path& path, std::size_t expected,
                     std::size_t most) {
  std::string bytes;
  bytes.reserve(expected);
  std::array<char, 65536> chunk = {};
  while (std::feof(file) == 0 && bytes.size() < most) {
    bytes.append(chunk.data(), std::fread(chunk.data(), 1, chunk.size(), file));
    if (std::ferror(file) != 0) {
      fail_on("read", path);
    }
  }
  return bytes;
}

}  // namespace

std::string read_file(const std::filesystem::path& path, std::size_t most) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"),
                                                             std::fclose);
  if (!file) {
    fail_on("read", path);
  }
  std::error_code no_size;  // A pipe has none.
  const std::uintmax_t size = std::filesystem::file_size(path, no_size);
  return read_all(file.get(), path, no_size ? 0 : size, most);
}

std::string read_standard_input(std::size_t most) {
  return read_all(stdin, "<stdin>", 0, most);
}

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  std::ofstream file(path, std::ios::binary);
  file << bytes;
  file.close();
  if (!file) {
    fail_on("write", path);
  }
}

void require_not_utf16(std::string_view text, const std::string& file) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    throw Error(Diagnostic{"encoding", "the file is UTF-16; save it as UTF-8", file, 1, 1});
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

std::string join(std::span<const std::string> parts, std::string_view separator) {
  std::string text;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    text += i == 0 ? std::string_view() : separator;
    text += parts[i];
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
