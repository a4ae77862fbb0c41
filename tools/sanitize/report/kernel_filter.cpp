#include "sanitize/report/kernel_filter.hpp"

#include <array>

#include <fmt/core.h>

#include "warpsmith/support/error.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::sanitize {

KernelFilter::KernelFilter(const std::string& pattern) {
  if (pattern.empty()) {
    return;
  }
  auto compiled = std::make_unique<regex_t>();
  if (const int error = regcomp(compiled.get(), pattern.c_str(), REG_EXTENDED | REG_NOSUB)) {
    std::array<char, 128> reason = {};
    regerror(error, compiled.get(), reason.data(), reason.size());
    throw Error(FindingKind::usage, fmt::format("--kernel '{}' is not a regular expression: {}",
                                                pattern, reason.data()));
  }
  pattern_.reset(compiled.release(), [](regex_t* unused) {
    regfree(unused);
    delete unused;
  });
}

bool KernelFilter::matches(const std::string& kernel) const {
  const auto is_found_in = [&](const std::string& name) {
    return regexec(pattern_.get(), name.c_str(), 0, nullptr, 0) == 0;
  };
  return !pattern_ || is_found_in(kernel) || is_found_in(demangled(kernel));
}

}  // namespace warpsmith::sanitize
