#include "sanitize/binary/executable.hpp"

#include <algorithm>
#include <set>

#include "sanitize/binary/bytes.hpp"
#include "sanitize/binary/elf.hpp"
#include "sanitize/binary/fat_binary.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::sanitize {
namespace {

// The architectures of one fat binary, of which a target has to run one.
using Choices = std::set<Architecture>;

Choices choices_of(const std::vector<FatEntry>& entries) {
  const bool has_ptx =
      std::ranges::find(entries, FatEntry::Kind::ptx, &FatEntry::kind) != entries.end();
  Choices choices;
  for (const FatEntry& entry : entries) {
    if (entry.kind == (has_ptx ? FatEntry::Kind::ptx : FatEntry::Kind::cubin)) {
      choices.insert(entry.architecture);
    }
  }
  return choices;
}

std::set<Choices> choices_in(std::string_view section) {
  std::set<Choices> all;
  while (is_fat_binary(section)) {
    all.insert(choices_of(take_fat_binary(section)));
    section.remove_prefix(std::min(section.find_first_not_of('\0'), section.size()));
  }
  all.erase(Choices());
  return all;
}

std::vector<std::string_view> dynamic_strings(const ElfFile& file, Elf64_Sxword tag) {
  const std::string_view table = file.section(".dynamic");
  const std::string_view names = file.section(".dynstr");
  std::vector<std::string_view> strings;
  for (std::size_t offset = 0; offset < table.size(); offset += sizeof(Elf64_Dyn)) {
    const auto entry = read_at<Elf64_Dyn>(table, offset, "the dynamic section");
    if (entry.d_tag == tag && entry.d_un.d_val < names.size()) {
      strings.push_back(until_nul(names.substr(entry.d_un.d_val)));
    }
  }
  return strings;
}

std::filesystem::path rpath_folder(std::string_view entry, const std::filesystem::path& origin) {
  for (const std::string_view variable : {"$ORIGIN", "${ORIGIN}"}) {
    if (entry.starts_with(variable)) {
      return origin.string() + std::string(entry.substr(variable.size()));
    }
  }
  return entry;
}

}  // namespace

std::optional<Target> target_needed_by(std::string_view executable, Target usual) try {
  const ElfFile file(executable);
  std::set<Choices> all = choices_in(file.section(".nv_fatbin"));
  all.merge(choices_in(file.section("__nv_relfatbin")));  // The objects of separate compilation.
  const auto runs_all = [&](Target target) {
    return std::ranges::all_of(all, [&](const Choices& choices) {
      return std::ranges::any_of(choices, [&](Architecture one) { return one.runs_on(target); });
    });
  };
  if (runs_all(usual)) {
    return std::nullopt;
  }
  for (const Target target : Target::all(GpuVendor::nvidia)) {
    if (target.name().ends_with('a') &&
        runs_all(target)) {  // That name has all the GPU's features.
      return target;
    }
  }
  return std::nullopt;
} catch (const Error&) {
  return std::nullopt;  // The driver reports damaged code if the program ever loads it.
}

std::vector<std::string> libraries_on_rpath(std::string_view executable,
                                            const std::filesystem::path& origin) try {
  const ElfFile file(executable);
  const std::vector<std::string_view> rpath = dynamic_strings(file, DT_RPATH);
  if (rpath.empty() || !dynamic_strings(file, DT_RUNPATH).empty()) {
    return {};
  }
  std::vector<std::string> found;
  for (const std::string_view library : dynamic_strings(file, DT_NEEDED)) {
    const auto has_library = [&](std::string_view entry) {
      std::error_code missing;
      return std::filesystem::exists(rpath_folder(entry, origin) / library, missing);
    };
    if (std::ranges::any_of(split(rpath.front(), ':'), has_library)) {
      found.emplace_back(library);
    }
  }
  return found;
} catch (const Error&) {
  return {};
}

}  // namespace warpsmith::sanitize
