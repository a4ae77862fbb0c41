#include "ptx/builder/names.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "ptx/ir/lexer.hpp"
#include "ptx/ir/symbol_table.hpp"

namespace warpsmith::ptx {
namespace {

std::string_view without_number(std::string_view name) {
  return NumberedName(name).stem;
}

}  // namespace

void require_identifier(std::string_view name, Location where) {
  if (name == "_" || name == "WARP_SZ" || name == "function_name" || name == "inlined_at") {
    throw Error(FindingKind::name, fmt::format("'{}' cannot be a name: PTX reserves it", name),
                where);
  }
  if (token_kind(name) != Kind::name || name.starts_with('%') || name == "$") {
    throw Error(
        FindingKind::name,
        fmt::format("'{}' cannot be a name: use letters, digits, '_' and '$', and do not begin "
                    "with a digit",
                    name),
        where);
  }
}

void require_string(std::string_view text, Location where) {
  if (std::ranges::any_of(text, [](char c) { return c < ' ' || c > '~' || c == '"'; })) {
    throw Error(FindingKind::name,
                "a PTX string can contain only printable ASCII, and no double quote", where);
  }
}

std::string printable_path(std::string_view path) {
  std::string text(path);
  std::ranges::replace_if(text, [](char c) { return c < ' ' || c > '~' || c == '"'; }, '?');
  return text;
}

bool NameTable::is_free(std::string_view name) const {
  const std::string_view stem = without_number(name);
  return !names_.contains(name) && (stem == name || !stems_.contains(stem)) &&
         (outer_ == nullptr || outer_->is_free(name));
}

std::string NameTable::claim(std::string_view wanted) {
  std::string name(wanted);
  if (!is_free(name)) {
    std::string stem = name + "_";
    while (stems_.contains(stem)) {
      stem += '_';
    }
    int& suffix = last_suffix_[stem];
    while (!is_free(name)) {
      name = stem + std::to_string(++suffix);
    }
  }
  reserve(name, false);
  return name;
}

void NameTable::reserve(std::string_view name, bool is_stem) {
  (is_stem ? stems_ : names_).emplace(name);
  if (without_number(name) != name) {
    stems_of_names_.emplace(without_number(name));
  }
}

std::string NameTable::claim_stem(std::string_view wanted) {
  std::string stem(wanted);
  if (without_number(stem) != stem) {
    stem += '_';
  }
  int& suffix = last_suffix_[stem];
  while (stems_.contains(stem) || stems_of_names_.contains(stem) ||
         (outer_ != nullptr && outer_->stems_of_names_.contains(stem))) {
    stem = fmt::format("{}_{}_", wanted, ++suffix);
  }
  stems_.insert(stem);
  return stem;
}

}  // namespace warpsmith::ptx
