#include <algorithm>

#include <fmt/core.h>

#include "common.hpp"
#include "finding_log.hpp"
#include "input.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::cli {

int check(const FilesOptions& options, const FindingOptions& finding_options) {
  if (!options.target.empty()) {
    require_target(options.target);
  }
  FindingLog log(finding_options, options.paths);
  std::size_t files = 0;
  std::size_t errors = 0;
  std::size_t warnings = 0;
  int status = exit_good;
  const auto visit = [&](const std::string& path) {
    ++files;
    Input input = read_assembly(path, options.target);
    for (const Diagnostic& finding :
         check_assembly(std::move(input.text), input.name, options.target, log.rules())) {
      print_error(to_string(finding));
      log.add(finding);
      ++(finding.severity == Severity::error ? errors : warnings);
    }
  };
  for_each_assembly_file(options.paths, visit, [&](const std::exception& error) {
    ++errors;
    log.add(error);
    status = std::max(status, report(error));
  });
  fmt::print("{}: {}, {}\n", count_of(files, "file"), count_of(errors, "error"),
             count_of(warnings, "warning"));
  log.write();
  return std::max(status, errors > 0 ? exit_input_at_fault : exit_good);
}

}  // namespace warpsmith::cli
