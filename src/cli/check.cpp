#include "warpsmith/ptx/check.hpp"

#include <algorithm>
#include <cstdio>

#include <fmt/core.h>

#include "cli/common.hpp"
#include "support/text.hpp"

namespace warpsmith::cli {

int check(const CheckOptions& options) {
  ptx::CheckOptions settings;
  if (!options.target.empty()) {
    try {
      settings.target = ptx::Target(options.target);
    } catch (const Error& error) {
      fail_usage(error.diagnostic().message);
    }
  }
  std::size_t files = 0;
  std::size_t errors = 0;
  std::size_t warnings = 0;
  int status = exit_good;
  for (const std::string& path : ptx_files(options.paths)) {
    ++files;
    try {
      Input input = read_ptx(path);
      for (const Diagnostic& diagnostic : ptx::check(std::move(input.text), input.name, settings)) {
        fmt::print(stderr, "{}\n", to_string(diagnostic));
        ++(diagnostic.severity == Severity::error ? errors : warnings);
      }
    } catch (const Error& error) {
      ++errors;
      status = std::max(status, report(error));
    }
  }
  fmt::print("{}: {}, {}\n", count_of(files, "file"), count_of(errors, "error"),
             count_of(warnings, "warning"));
  return std::max(status, errors > 0 ? exit_input_at_fault : exit_good);
}

}  // namespace warpsmith::cli
