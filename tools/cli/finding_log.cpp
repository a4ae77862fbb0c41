#include "finding_log.hpp"

#include <filesystem>

#include <fmt/core.h>

#include "common.hpp"
#include "input.hpp"
#include "warpsmith/support/files.hpp"

namespace warpsmith::cli {
namespace {

FindingRules rules_of(const FindingOptions& options) try {
  return {options.allowed, options.denied};
} catch (const Error& error) {
  fail_usage(error.diagnostic().message);
}

}  // namespace

FindingLog::FindingLog(const FindingOptions& options, const std::vector<std::string>& inputs)
    : rules_(rules_of(options)), path_(options.sarif_path) {
  require_separate_files(inputs, {path_});
  // `--findings *.ptx` is an easy mistake, and `inputs` does not list the files inside a folder.
  std::error_code unknown;
  if ((language_of_file(path_) || is_launch_file(path_)) &&
      std::filesystem::exists(path_, unknown)) {
    fail_usage(fmt::format("--findings names the file to write, and would replace '{}'", path_));
  }
}

void FindingLog::add(const Diagnostic& finding) {
  if (!path_.empty()) {
    findings_.push_back(finding);
  }
}

void FindingLog::add(const std::exception& error) {
  if (const auto* fault = dynamic_cast<const KernelFault*>(&error)) {
    for (const Diagnostic& finding : fault->findings()) {
      add(finding);
    }
  } else {
    add(diagnostic_of(error));
  }
}

void FindingLog::write() const {
  if (!path_.empty()) {
    write_file(path_, to_sarif(findings_));
  }
}

}  // namespace warpsmith::cli
