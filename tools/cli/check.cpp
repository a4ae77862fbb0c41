#include <algorithm>

#include <fmt/core.h>

#include "batch.hpp"
#include "common.hpp"
#include "finding_log.hpp"
#include "input.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::cli {

int check(const FilesOptions& options, const AssemblerOptions& assembler,
          const FindingOptions& finding_options) {
  if (!options.target.empty()) {
    require_target(options.target);
  }
  FindingLog log(finding_options, options.paths);
  const amdgcn::CheckOptions assumed = {options.target, defined_symbols(assembler.definitions),
                                        assembler.include_folders};
  const auto examine = [&](const std::string& path) {
    Input input = read_assembly(path, options.target);
    return check_assembly_with(assumed, std::move(input.text), input.name, log.rules());
  };
  std::size_t errors = 0;
  std::size_t warnings = 0;
  const auto finish = [&](const std::vector<Diagnostic>& findings) {
    for (const Diagnostic& finding : findings) {
      print_error(to_string(finding));
      log.add(finding);
      ++(finding.severity == Severity::error ? errors : warnings);
    }
  };
  int status = exit_good;
  const auto fail = [&](const std::exception& error) {
    ++errors;
    log.add(error);
    status = std::max(status, report(error));
  };
  const std::size_t files = run_batch(options.paths, {examine, finish, fail});
  fmt::print("{}: {}, {}\n", count_of(files, "file"), count_of(errors, "error"),
             count_of(warnings, "warning"));
  log.write();
  return std::max(status, errors > 0 ? exit_input_at_fault : exit_good);
}

}  // namespace warpsmith::cli
