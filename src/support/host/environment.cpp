#include "support/host/environment.hpp"

#include <cstdlib>
#include <optional>

#include <fmt/core.h>

#include "warpsmith/support/error.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith {

std::string environment_text(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::uint64_t environment_number(const char* name, std::uint64_t otherwise) {
  const std::string value = environment_text(name);
  const std::optional<std::uint64_t> number = parse_number<std::uint64_t>(value);
  if (!number && !value.empty()) {
    throw Error(FindingKind::usage,
                fmt::format("{} must be a whole number, but is '{}'", name, value));
  }
  return number.value_or(otherwise);
}

}  // namespace warpsmith
