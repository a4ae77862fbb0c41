#include "sanitize/binary/image.hpp"

#include <algorithm>
#include <functional>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "sanitize/binary/bytes.hpp"
#include "sanitize/binary/cubin.hpp"
#include "sanitize/binary/elf.hpp"
#include "sanitize/binary/fat_binary.hpp"
#include "sanitize/binary/link.hpp"
#include "sanitize/binary/mapped_memory.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::sanitize {
namespace {

// What nvcc's host code registers.
struct Wrapper {
  static constexpr std::string_view magic_bytes = "\xB1\x43\x62\x46";
  static constexpr std::uint32_t linked_version = 2;

  std::uint32_t magic;
  std::uint32_t version;
  const void* fat_binary;
  const void* objects;  ///< After separate compilation, a list of fat binaries that ends with null.
};

std::string how_to_add_ptx(Architecture architecture) {
  return fmt::format("-gencode arch=compute_{0},code=compute_{0}", architecture.name().substr(3));
}

std::string code_in_words(std::span<const FatEntry> entries) {
  const bool is_named = !entries.empty() && !entries.front().source.empty();
  return is_named ? fmt::format("the device code of '{}'", entries.front().source)
                  : "the program's device code";
}

[[noreturn]] void fail_for_target(const std::string& code, const std::set<Architecture>& present,
                                  Target target) {
  std::vector<std::string> names;
  names.reserve(present.size());
  for (const Architecture architecture : present) {
    names.push_back(architecture.name());
  }
  const Architecture own = {static_cast<std::uint32_t>(target.sm())};
  throw Error({.kind = FindingKind::target,
               .message = fmt::format("{} has PTX for {}, which {} cannot run", code, one_of(names),
                                      target.name()),
               .notes = {fmt::format("likely cure: pass --target {}, or build with {}",
                                     names.back(), how_to_add_ptx(own))}});
}

ModuleText require_runnable(std::string ptx, Target target) {
  const std::optional<Architecture> architecture = Architecture::of_ptx(ptx);
  if (!architecture) {
    fail_damaged("it is not a fat binary, a cubin, or PTX that starts with .version and .target");
  }
  if (!architecture->runs_on(target)) {
    fail_for_target("the program's device code", {*architecture}, target);
  }
  return {std::move(ptx)};
}

[[noreturn]] void fail_without_ptx(std::span<const FatEntry> entries, Target target) {
  std::set<Architecture> with_ptx;
  Architecture wanted = {static_cast<std::uint32_t>(target.sm())};
  for (const FatEntry& entry : entries) {
    if (entry.kind == FatEntry::Kind::ptx) {
      with_ptx.insert(entry.architecture);
    } else if (entry.architecture.runs_on(target) || &entry == &entries.front()) {
      wanted = entry.architecture;
    }
  }
  if (!with_ptx.empty()) {
    fail_for_target(code_in_words(entries), with_ptx, target);
  }
  throw Error({.kind = FindingKind::binary,
               .message = code_in_words(entries) + " has no PTX, and machine code cannot be run",
               .notes = {fmt::format("likely cure: build with {}, or in CMake, leave -real out of "
                                     "CMAKE_CUDA_ARCHITECTURES",
                                     how_to_add_ptx(wanted))}});
}

Diagnostic warn_of_older_ptx(const FatEntry& native, const FatEntry& chosen) {
  return {.kind = FindingKind::target,
          .message = fmt::format("{} is checked as PTX for {}, but a GPU would run its machine "
                                 "code for {}, which may differ",
                                 code_in_words({&chosen, 1}), chosen.architecture.name(),
                                 native.architecture.name()),
          .notes = {"likely cure: also build with " + how_to_add_ptx(native.architecture)},
          .severity = Severity::warning};
}

ModuleText ptx_of_fat_binary(std::string_view bytes, Target target) {
  const std::vector<FatEntry> entries = take_fat_binary(bytes);
  std::vector<FatEntry> ranked = entries;
  std::erase_if(ranked, [&](const FatEntry& entry) { return !entry.architecture.runs_on(target); });
  std::ranges::stable_sort(ranked, std::greater(), [](const FatEntry& entry) {
    return std::pair(entry.architecture, entry.kind == FatEntry::Kind::ptx);
  });
  // Only the best of each kind is unpacked, however many entries there are.
  const auto best_ptx = std::ranges::find(ranked, FatEntry::Kind::ptx, &FatEntry::kind);
  const auto best_cubin = std::ranges::find(ranked, FatEntry::Kind::cubin, &FatEntry::kind);
  if (best_cubin < best_ptx) {
    if (std::string ptx = ptx_of_cubin(best_cubin->unpacked()); !ptx.empty()) {
      return require_runnable(std::move(ptx), target);
    }
  }
  if (best_ptx == ranked.end()) {
    fail_without_ptx(entries, target);
  }
  ModuleText module = require_runnable(std::string(until_nul(best_ptx->unpacked())), target);
  // Machine code runs only within its generation.
  if (best_cubin < best_ptx && std::cmp_equal(best_cubin->architecture.sm / 10, target.sm() / 10)) {
    module.warnings.push_back(warn_of_older_ptx(*best_cubin, *best_ptx));
  }
  return module;
}

ModuleText ptx_of_lone_cubin(std::string_view bytes, Target target) {
  std::string ptx = ptx_of_cubin(bytes);
  if (ptx.empty()) {
    throw Error({.kind = FindingKind::binary,
                 .message = "the program loads a cubin that has no PTX, and machine code cannot be "
                            "run",
                 .notes = {"likely cure: load PTX or assemble with -lineinfo; for Triton, unset "
                           "TRITON_DISABLE_LINE_INFO"}});
  }
  return require_runnable(std::move(ptx), target);
}

// nvcc links libcudadevrt into most separately compiled programs. Only a kernel that launches
// another needs it, and its code calls into NVIDIA's driver.
bool is_device_runtime(std::string_view bytes) {
  const std::vector<FatEntry> entries = take_fat_binary(bytes);
  const auto ptx = std::ranges::find(entries, FatEntry::Kind::ptx, &FatEntry::kind);
  return ptx != entries.end() &&
         ptx->unpacked().find(" __CNPRT_VERSION_NUMBER__ =") != std::string::npos;
}

ModuleText ptx_of_objects(std::string_view list, Target target) {
  std::vector<std::string> texts;
  std::vector<Diagnostic> warnings;
  std::uint64_t bytes = 0;
  std::size_t index = 0;
  while (const void* object =
             read_at<const void*>(list, index++ * sizeof(void*), "the list of objects")) {
    const std::string_view fat_binary = readable_from(object);
    if (is_device_runtime(fat_binary)) {
      continue;
    }
    ModuleText part = ptx_of_fat_binary(fat_binary, target);
    bytes += part.ptx.size();
    require_code_size(bytes);
    texts.push_back(std::move(part.ptx));
    warnings.insert(warnings.end(), part.warnings.begin(), part.warnings.end());
  }
  if (texts.empty()) {
    fail_damaged("its list of objects is empty");
  }
  return {link_ptx(std::move(texts)), warnings};
}

}  // namespace

ModuleText ptx_in(std::string_view image, Target target) {
  if (is_fat_binary(image)) {
    return ptx_of_fat_binary(image, target);
  }
  if (is_elf(image)) {
    return ptx_of_lone_cubin(image, target);
  }
  return require_runnable(std::string(until_nul(image)), target);
}

ModuleText ptx_at(const void* image, Target target) {
  const std::string_view bytes = readable_from(image);
  if (!bytes.starts_with(Wrapper::magic_bytes)) {
    return ptx_in(bytes, target);
  }
  const auto wrapper = read_at<Wrapper>(bytes, 0, "a fat binary's wrapper");
  if (wrapper.version == Wrapper::linked_version) {
    return ptx_of_objects(readable_from(wrapper.objects), target);
  }
  return ptx_of_fat_binary(readable_from(wrapper.fat_binary), target);
}

}  // namespace warpsmith::sanitize
