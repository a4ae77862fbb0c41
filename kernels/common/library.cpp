#include "warpsmith/kernels/library.hpp"

#include <algorithm>
#include <iterator>

#include <fmt/core.h>

#include "described_kernels.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::kernels {

// It is never destroyed, because a host's thread may still launch while the process ends.
std::span<const KernelDescription> library() {
#define WARPSMITH_DESCRIBE(name) describe_##name(),
  static const auto* const all = new std::vector{WARPSMITH_EACH_KERNEL(WARPSMITH_DESCRIBE)};
#undef WARPSMITH_DESCRIBE
  return *all;
}

const KernelDescription& find_kernel(std::string_view name) {
  const std::span all = library();
  const auto found = std::ranges::find(all, name, &KernelDescription::name);
  if (found == all.end()) {
    std::vector<std::string> names(all.size());
    std::ranges::transform(all, names.begin(), &KernelDescription::name);
    throw Error(FindingKind::argument,
                fmt::format("there is no kernel '{}'; use {}", name, one_of(names)));
  }
  return *found;
}

std::span<const PresetKernel> library_presets() {
  static const std::vector all = [] {
    std::vector<PresetKernel> presets;
    for (const KernelDescription& kernel : library()) {
      std::ranges::move(presets_of(kernel), std::back_inserter(presets));
    }
    return presets;
  }();
  return all;
}

}  // namespace warpsmith::kernels
