#include "sanitize/binary/architecture.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "warpsmith/support/text.hpp"

namespace warpsmith::sanitize {
namespace {

// Skips blanks and comments. The word is empty at the end of the text.
std::string_view take_word(std::string_view& text) {
  while (true) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n,"), text.size()));
    if (text.starts_with("//")) {
      text = cut(text, "\n");
    } else if (text.starts_with("/*")) {
      text = cut(text, "*/");
    } else {
      const std::string_view word = text.substr(0, text.find_first_of(" \t\r\n,/"));
      text.remove_prefix(word.size());
      return word;
    }
  }
}

std::optional<Architecture> architecture_named(std::string_view name) {
  std::string_view number = cut(name, "_");
  Architecture::Reach reach = Architecture::Reach::later;
  if (number.ends_with('a') || number.ends_with('f')) {
    reach = number.ends_with('a') ? Architecture::Reach::specific : Architecture::Reach::family;
    number.remove_suffix(1);
  }
  const auto sm = parse_number<std::uint32_t>(number);
  return sm ? std::optional(Architecture{*sm, reach}) : std::nullopt;
}

}  // namespace

std::optional<Architecture> Architecture::of_ptx(std::string_view text) {
  const bool has_version = take_word(text) == ".version" && !take_word(text).empty();
  if (!has_version || take_word(text) != ".target") {
    return std::nullopt;
  }
  return architecture_named(take_word(text));
}

std::string Architecture::name() const {
  const char* suffix = reach == Reach::family ? "f" : "";
  return fmt::format("sm_{}{}", sm, reach == Reach::specific ? "a" : suffix);
}

bool Architecture::runs_on(Target target) const {
  const auto gpu = static_cast<std::uint32_t>(target.sm());
  if (reach == Reach::specific) {
    return gpu == sm;
  }
  return gpu >= sm && (reach == Reach::later || gpu / 10 == sm / 10);
}

}  // namespace warpsmith::sanitize
