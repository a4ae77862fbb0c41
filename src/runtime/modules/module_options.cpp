#include "warpsmith/runtime/module_options.hpp"

#include <cstdlib>

#include <fmt/core.h>

#include "warpsmith/support/text.hpp"

namespace warpsmith {
namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::uint64_t number_variable(const char* name, std::uint64_t otherwise) {
  const std::string value = variable(name);
  const std::optional<std::uint64_t> number = parse_number<std::uint64_t>(value);
  if (!number && !value.empty()) {
    throw Error(FindingKind::usage,
                fmt::format("{} must be a whole number, but is '{}'", name, value));
  }
  return number.value_or(otherwise);
}

}  // namespace

ModuleOptions ModuleOptions::from_environment() {
  return {variable("WARPSMITH_CACHE_DIR"),
          number_variable("WARPSMITH_CACHE_BYTES", ModuleOptions().cache_bytes),
          variable("WARPSMITH_DUMP_DIR"), number_variable("WARPSMITH_LINE_INFO", 0) != 0};
}

}  // namespace warpsmith
