#include "support/host/stored_file.hpp"

#include <cstdint>

#include <fmt/core.h>

#include "support/affixes.hpp"
#include "support/encoding.hpp"
#include "warpsmith/support/error.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith {
namespace {

std::string first_words(FindingKind kind) {
  return fmt::format("warpsmith {} ", to_string(kind));
}

std::string last_line(std::string_view before) {
  return fmt::format("checksum {}\n", checksum(before));
}

std::string_view take_line(std::string_view& bytes) {
  std::string_view line = bytes;
  bytes = cut(line, "\n");
  return line;
}

}  // namespace

std::string checksum(std::string_view bytes) {
  std::uint64_t hash = 0xCBF2'9CE4'8422'2325;
  for (const char byte : bytes) {
    hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100'0000'01B3;
  }
  return fmt::format("{:016x}", hash);
}

std::string versions_from(std::uint64_t oldest, std::uint64_t newest) {
  return oldest == newest ? fmt::format("version {}", newest)
                          : fmt::format("{} to {}", oldest, newest);
}

bool SectionFormat::matches(std::string_view bytes) const {
  remove_prefix(bytes, byte_order_mark);  // Still recognize a file that an editor has saved.
  return bytes.starts_with(first_words(kind));
}

std::string SectionFormat::pack(const Sections& sections) const {
  std::string bytes = fmt::format("{}{}\n", first_words(kind), version);
  for (const auto& [name, content] : sections) {
    bytes += fmt::format("{} {}\n", name, content.size());
    bytes += content;
    bytes += '\n';
  }
  return bytes + last_line(bytes);
}

SectionFormat::Sections SectionFormat::unpack(std::string_view bytes,
                                              const std::string& file) const {
  const auto require = [&](bool holds, const std::string& otherwise) {
    if (!holds) {
      throw Error(Diagnostic{kind, otherwise, file});
    }
  };
  require(matches(bytes), fmt::format("this is no Warpsmith {}", to_string(kind)));
  std::string_view rest = bytes;
  std::string_view first = take_line(rest);
  require(remove_prefix(first, first_words(kind)) && !first.ends_with('\r'),
          "it was saved or copied as text, which damaged it; it is a binary file");
  const std::optional<int> stated = parse_number<int>(first);
  require(!stated || (*stated >= oldest && *stated <= version),
          fmt::format("it has format version {}, but this release reads only {}",
                      stated.value_or(0), versions_from(oldest, version)));
  const std::size_t tail = last_line("").size();
  require(stated && rest.size() >= tail &&
              remove_suffix(rest, last_line(bytes.substr(0, bytes.size() - tail))),
          "it is damaged or cut short: its checksum does not match");
  Sections sections;
  while (!rest.empty()) {
    std::string_view name = take_line(rest);
    const std::size_t size = parse_number<std::size_t>(cut(name, " ")).value_or(rest.size());
    require(size < rest.size(), "it is damaged: a section has a wrong size");
    require(sections.emplace(name, rest.substr(0, size)).second,
            "it is damaged: it has a section twice");
    rest.remove_prefix(size + 1);
  }
  return sections;
}

}  // namespace warpsmith
