#include "input.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include <fmt/core.h>

#include "common.hpp"
#include "warpsmith/support/files.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::cli {
namespace {

std::optional<std::int64_t> integer_in(std::string_view text) {
  const bool is_negative = text.starts_with('-');
  const std::string digits = lower_case(text.substr(is_negative ? 1 : 0));
  constexpr std::array<std::pair<std::string_view, int>, 5> bases = {
      {{"0x", 16}, {"0b", 2}, {"0o", 8}, {"0", 8}, {"", 10}}};
  const auto* base = std::ranges::find_if(bases, [&](const auto& one) {
    return one.first.empty() || (digits.starts_with(one.first) && digits != one.first);
  });
  const auto size = parse_number<std::uint64_t>(std::string_view(digits).substr(base->first.size()),
                                                base->second);
  return size ? std::optional(static_cast<std::int64_t>(is_negative ? 0 - *size : *size))
              : std::nullopt;
}

}  // namespace
bool is_launch_file(const std::filesystem::path& path) {
  return lower_case(path.filename().string()) == "launch.json";
}

Input read_assembly(const std::string& path, const std::string& target) {
  // Parsing needs only the language, so any AMD target will do.
  if (!target.empty() && vendor_of(target) != GpuVendor::amd) {
    require_target(target);
  }
  std::string text = path == "-" ? read_standard_input() : read_file(path);
  const Language language = language_of(text, path, target);
  return {path == "-" ? "<stdin>" : path, std::move(text), language};
}

// As in llvm-mc, the value is an integer in any base, and a later definition wins.
std::map<std::string, std::int64_t> defined_symbols(const std::vector<std::string>& definitions) {
  std::map<std::string, std::int64_t> symbols;
  for (const std::string& definition : definitions) {
    const std::size_t equals = std::min(definition.find('='), definition.size());
    const std::string digits = definition.substr(std::min(equals + 1, definition.size()));
    const std::optional<std::int64_t> value = integer_in(digits);
    if (equals == 0 || !value) {
      fail_usage(fmt::format("--defsym takes NAME=INTEGER, not '{}'", definition));
    }
    symbols[definition.substr(0, equals)] = *value;
  }
  return symbols;
}

void require_module(const Input& input) {
  if (input.language == Language::amdgcn && language_of(input.text) != Language::amdgcn) {
    throw Error(Diagnostic{FindingKind::target,
                           "an AMDGCN module needs .amdgcn_target, and a kernel", input.name});
  }
}

}  // namespace warpsmith::cli
