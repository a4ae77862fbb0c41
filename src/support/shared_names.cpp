#include "support/shared_names.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "support/affixes.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith {
namespace {

bool is_name_component(std::string_view text) {
  const auto is_allowed = [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
           c == '$';
  };
  return !text.empty() && text.find_first_of("0123456789") != 0 &&
         std::ranges::all_of(text, is_allowed);
}

bool is_shared_name(std::string_view name) {
  return !name.empty() && !name.ends_with('.') &&
         std::ranges::all_of(split(name, '.'), is_name_component);
}

std::optional<SharedName> shared_name_in(std::string_view line) {
  if (!remove_prefix(line, "// shared ")) {
    return std::nullopt;
  }
  const bool is_named = line.find(": ") != std::string_view::npos;
  std::string_view size = is_named ? cut(line, ": ") : std::exchange(line, {});
  const auto offset = parse_number<std::uint32_t>(cut(size, " bytes at offset "));
  const auto bytes = parse_number<std::uint32_t>(size);
  const std::optional<std::uint32_t> count =
      remove_suffix(line, "]") ? parse_number<std::uint32_t>(cut(line, "[")) : 1;
  if (!offset || !bytes || !count || *count == 0 || *count > *bytes ||
      (is_named && !is_shared_name(line))) {
    return std::nullopt;
  }
  return SharedName{std::string(line), *offset, *bytes, *count};
}

}  // namespace

std::string SharedName::describe(std::uint64_t at) const {
  std::string text = name;
  std::uint64_t rest = at - offset;
  if (count > 1) {
    text += fmt::format("[{}]", rest / (bytes / count));
    rest %= bytes / count;
  }
  return rest == 0 ? text : fmt::format("{} + {}", text, rest);
}

SharedNames SharedNames::from_comments(std::string_view text) {
  SharedNames names;
  for (const std::string_view line : split(text, '\n')) {
    if (std::optional<SharedName> part = shared_name_in(trim(line))) {
      names.add(*std::move(part));
    }
  }
  return names;
}

std::string SharedNames::comments(std::string_view indent) const {
  std::string text;
  for (const SharedName& part : parts_) {
    const std::string count = part.count > 1 ? fmt::format("[{}]", part.count) : "";
    text += fmt::format("{}// shared {}{} bytes at offset {}\n", indent,
                        part.name.empty() ? "" : part.name + count + ": ", part.bytes, part.offset);
  }
  return text;
}

void SharedNames::claim(std::string_view name, std::uint32_t offset, std::uint32_t bytes, int count,
                        Location where) {
  if (count < 1 || bytes % static_cast<std::uint32_t>(count) != 0) {
    throw Error(
        FindingKind::declaration,
        fmt::format("{} bytes of shared memory do not divide into {} equal elements", bytes, count),
        where);
  }
  if (name.empty()) {
    add({"", offset, bytes});
    return;
  }
  if (!is_shared_name(name)) {
    throw Error(FindingKind::name,
                fmt::format("'{}' cannot name shared memory: use an identifier, or several joined "
                            "by dots",
                            name),
                where);
  }
  // The suffix goes before the first dot, so that a second ring is `ring_1.full`.
  const std::string_view stem = name.substr(0, name.find('.'));
  std::string unique(name);
  for (int suffix = 1; std::ranges::count(parts_, unique, &SharedName::name) > 0; ++suffix) {
    unique = fmt::format("{}_{}{}", stem, suffix, name.substr(stem.size()));
  }
  add({std::move(unique), offset, bytes, static_cast<std::uint32_t>(count)});
}

void SharedNames::add(const SharedNames& inner, std::uint32_t offset) {
  for (const SharedName& part : inner.parts_) {
    add({part.name, part.offset + offset, part.bytes, part.count});
  }
}

const SharedName* SharedNames::part_at(std::uint64_t offset) const {
  const SharedName* largest = nullptr;
  for (const SharedName& part : parts_) {
    const bool holds = part.offset <= offset && offset < part.end();
    if (holds && (largest == nullptr || part.bytes > largest->bytes)) {
      largest = &part;
    }
  }
  return largest;
}

std::optional<std::string> SharedNames::describe(std::uint64_t offset) const {
  const SharedName* smallest = nullptr;
  for (const SharedName& part : parts_) {
    const bool holds = !part.name.empty() && part.offset <= offset && offset < part.end();
    if (holds && (smallest == nullptr || part.bytes < smallest->bytes)) {
      smallest = &part;
    }
  }
  return smallest == nullptr ? std::nullopt : std::optional(smallest->describe(offset));
}

std::optional<std::string> SharedNames::describe_overrun(std::uint64_t offset,
                                                         std::uint64_t size) const {
  const auto last = std::ranges::find(parts_, size, &SharedName::end);
  if (last != parts_.end() && !last->name.empty() && offset >= size) {
    return last->describe(offset);
  }
  return describe(offset);
}

}  // namespace warpsmith
