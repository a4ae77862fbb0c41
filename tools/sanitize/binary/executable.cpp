#include "sanitize/binary/executable.hpp"

#include <algorithm>
#include <set>

#include "sanitize/binary/elf.hpp"
#include "sanitize/binary/fat_binary.hpp"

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

}  // namespace

std::optional<Target> target_needed_by(std::string_view executable, Target usual) try {
  // After separate compilation this has the linked code, which shows what the objects are for.
  const std::set<Choices> all = choices_in(ElfFile(executable).section(".nv_fatbin"));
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

}  // namespace warpsmith::sanitize
