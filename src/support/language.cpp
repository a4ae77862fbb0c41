#include "warpsmith/support/language.hpp"

#include <algorithm>

#include "support/affixes.hpp"
#include "support/encoding.hpp"
#include "warpsmith/support/target.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith {
namespace {

bool starts_with_any(std::string_view line, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return line.starts_with(word); });
}

// Every whole module has one of these directives. In AMDGCN, `.version` takes a quoted string.
std::optional<Language> certain_language(std::string_view line) {
  if (starts_with_any(line, {".amdgcn_target", ".amdhsa_"})) {
    return Language::amdgcn;
  }
  const bool is_ptx_version = remove_prefix(line, ".version") && !trim(line).starts_with('"');
  return is_ptx_version ? std::optional(Language::ptx) : std::nullopt;
}

// These prefixes suggest the language of a snippet, but could also begin a line in a comment.
std::optional<Language> likely_language(std::string_view line) {
  if (starts_with_any(line, {".target", ".entry"})) {
    return Language::ptx;
  }
  const bool is_amdgcn = starts_with_any(line, {".amd", ".text", ".macro", "s_", "v_"});
  return is_amdgcn ? std::optional(Language::amdgcn) : std::nullopt;
}

Language language_of_text(std::string_view text) {
  remove_prefix(text, byte_order_mark);
  std::optional<Language> likely;
  while (!text.empty()) {
    const std::string_view rest = cut(text, "\n");
    const std::string_view line = trim(text);
    if (const std::optional<Language> certain = certain_language(line)) {
      return *certain;
    }
    likely = likely ? likely : likely_language(line);
    text = rest;
  }
  return likely.value_or(Language::ptx);
}

}  // namespace

std::optional<Language> language_of_file(std::string_view file_name) {
  const std::string name = lower_case(file_name);
  for (const Language language : {Language::ptx, Language::amdgcn}) {
    if (name.ends_with(extension_of(language))) {
      return language;
    }
  }
  return std::nullopt;
}

Language language_of(std::string_view text, std::string_view file_name, std::string_view target) {
  if (const std::optional<Language> named = language_of_file(file_name)) {
    return *named;
  }
  if (const std::optional<GpuVendor> vendor = vendor_of(target)) {
    return vendor == GpuVendor::amd ? Language::amdgcn : Language::ptx;
  }
  return language_of_text(text);
}

std::string_view extension_of(Language language) {
  return language == Language::amdgcn ? ".s" : ".ptx";
}

std::string_view placeholder_name(Language language) {
  return language == Language::amdgcn ? "<amdgcn>" : "<ptx>";
}

}  // namespace warpsmith
