#include "amdgcn/checker/tables.hpp"

#include <algorithm>

#include "support/affixes.hpp"
#include "warpsmith/amdgcn/describe.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::amdgcn {

Target target_of(Gpu gpu) {
  static const std::vector<Target> targets = Target::all(GpuVendor::amd);
  return targets.at(static_cast<std::size_t>(gpu));
}

std::string_view to_string(Gpu gpu) {
  return target_of(gpu).name();
}

std::optional<Gpu> gpu_named(std::string_view name) {
  for (const Gpu gpu : spec::all_gpus) {
    if (to_string(gpu) == name) {
      return gpu;
    }
  }
  return std::nullopt;
}

std::vector<std::string> mnemonics() {
  std::vector<std::string> names;
  for (const spec::Form& form : spec::forms()) {
    if (form.spelling == form.name && (names.empty() || names.back() != form.name)) {
      names.emplace_back(form.name);
    }
  }
  return names;
}

std::span<const spec::Form> spec::forms_spelled(std::string_view spelling) {
  const auto found = std::ranges::equal_range(forms(), spelling, {}, &Form::spelling);
  return {found.begin(), found.end()};
}

std::string_view spec::suffix_of(Encoding encoding) {
  constexpr std::array<std::string_view, 4> suffixes = {"_e32", "_e64", "_dpp", "_sdwa"};
  return suffixes.at(static_cast<std::size_t>(encoding));
}

std::string_view spec::take_suffix(std::string_view& mnemonic) {
  for (const Encoding encoding : all_encodings) {
    if (remove_suffix(mnemonic, suffix_of(encoding))) {
      return suffix_of(encoding);
    }
  }
  return {};
}

}  // namespace warpsmith::amdgcn
