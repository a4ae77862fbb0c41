// The text-level notation: sets, braces and lists of GPUs.
#include <array>
#include <stdexcept>

#include "specgen/amdgcn/model.hpp"
#include "support/affixes.hpp"
#include "warpsmith/support/target.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::specgen::amdgcn {
namespace {

constexpr int deepest_set = 16;

std::size_t set_name_length(std::string_view text) {
  if (!text.empty() && text[0] >= '0' && text[0] <= '9') {
    return 1;
  }
  return std::min(text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_"), text.size());
}

std::string substitute_at(std::string_view text, const Sets& sets, int depth) {
  if (depth > deepest_set) {
    throw std::runtime_error("a set contains itself: " + std::string(text));
  }
  std::string result;
  for (auto at = text.find('$'); at != std::string_view::npos; at = text.find('$')) {
    result += text.substr(0, at);
    text.remove_prefix(at + 1);
    const std::string_view name = text.substr(0, set_name_length(text));
    const auto set = sets.find(name);
    if (set == sets.end()) {
      throw std::runtime_error("there is no set $" + std::string(name));
    }
    result += substitute_at(set->second, sets, depth + 1);
    text.remove_prefix(name.size());
  }
  return result += text;
}

/// Removes the brace group at the start of `text`, and returns its comma-separated choices.
std::vector<std::string_view> take_choices(std::string_view& text) {
  std::vector<std::string_view> choices;
  int depth = 0;
  std::size_t start = 1;
  for (std::size_t at = 0; at < text.size(); ++at) {
    depth += static_cast<int>(text[at] == '{') - static_cast<int>(text[at] == '}');
    if (depth == 0 || (depth == 1 && text[at] == ',')) {
      choices.push_back(text.substr(start, at - start));
      start = at + 1;
    }
    if (depth == 0) {
      text.remove_prefix(start);
      return choices;
    }
  }
  throw std::runtime_error("a brace is not closed: " + std::string(text));
}

std::vector<Expansion> expand(std::string_view pattern) {
  const auto special = pattern.find_first_of("{=");
  const std::string head(pattern.substr(0, special));
  if (special == std::string_view::npos) {
    return {{head, {}}};
  }
  if (pattern[special] == '=') {
    return {{head, words_of(pattern.substr(special + 1), ":")}};
  }
  pattern.remove_prefix(special);
  const auto choices = take_choices(pattern);
  const auto tails = expand(pattern);
  std::vector<Expansion> result;
  for (const std::string_view choice : choices) {
    for (const Expansion& middle : expand(choice)) {
      for (const Expansion& tail : tails) {
        result.push_back(
            {head + middle.text + tail.text, tail.values.empty() ? middle.values : tail.values});
      }
    }
  }
  return result;
}

}  // namespace

std::vector<std::string> words_of(std::string_view text, std::string_view separators) {
  std::vector<std::string> words;
  while (!text.empty()) {
    const auto length = std::min(text.find_first_of(separators), text.size());
    if (const auto word = trim(text.substr(0, length)); !word.empty()) {
      words.emplace_back(word);
    }
    text.remove_prefix(std::min(length + 1, text.size()));
  }
  return words;
}

std::string substitute(std::string_view text, const Sets& sets) {
  return substitute_at(text, sets, 0);
}

std::vector<Expansion> expand_braces(std::string_view patterns) {
  std::vector<Expansion> result;
  for (const std::string& pattern : words_of(patterns)) {
    const auto expansions = expand(pattern);
    result.insert(result.end(), expansions.begin(), expansions.end());
  }
  return result;
}

GpuMask read_gpus(std::string_view list) {
  const std::vector<Target> targets = Target::all(GpuVendor::amd);
  GpuMask mask = list.empty() ? every_gpu : 0;
  for (const std::string& word : words_of(list, "/")) {
    std::string_view name = word;
    const bool has_later = remove_suffix(name, "+");
    const auto found = std::ranges::find(targets, name, &Target::name);
    if (found == targets.end()) {
      throw std::runtime_error("there is no GPU " + word);
    }
    mask |= ((has_later ? every_gpu : 1U) << (found - targets.begin())) & every_gpu;
  }
  return mask;
}

}  // namespace warpsmith::specgen::amdgcn
