#include "warpsmith/ptx/check.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "amdgcn/analysis/program.hpp"
#include "common.hpp"
#include "input.hpp"
#include "warpsmith/amdgcn/check.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::cli {
namespace {

std::vector<Diagnostic> check_file(const std::string& path, const std::string& target) {
  Input input = read_assembly(path, target);
  if (input.language == Language::amdgcn) {
    return amdgcn::check(std::move(input.text), input.name,
                         {is_amdgcn_target(target) ? target : ""});
  }
  ptx::CheckOptions settings;
  if (!target.empty() && !is_amdgcn_target(target)) {
    settings.target = ptx::Target(target);
  }
  return ptx::check(std::move(input.text), input.name, settings);
}

}  // namespace

int check(const FilesOptions& options) {
  if (is_amdgcn_target(options.target) && !amdgcn::gpu_named(options.target)) {
    fail_usage(fmt::format("check knows {}, and not {}", amdgcn::known_gpus, options.target));
  }
  if (!options.target.empty() && !is_amdgcn_target(options.target)) {
    require_target(options.target);
  }
  std::size_t files = 0;
  std::size_t errors = 0;
  std::size_t warnings = 0;
  int status = exit_good;
  const auto visit = [&](const std::string& path) {
    ++files;
    for (const Diagnostic& diagnostic : check_file(path, options.target)) {
      print_error(to_string(diagnostic));
      ++(diagnostic.severity == Severity::error ? errors : warnings);
    }
  };
  for_each_assembly_file(options.paths, visit, [&](const std::exception& error) {
    ++errors;
    status = std::max(status, report(error));
  });
  fmt::print("{}: {}, {}\n", count_of(files, "file"), count_of(errors, "error"),
             count_of(warnings, "warning"));
  return std::max(status, errors > 0 ? exit_input_at_fault : exit_good);
}

}  // namespace warpsmith::cli
