#include "runtime/cuda/ptxas.hpp"

#include <fmt/core.h>

#include "support/affixes.hpp"
#include "support/encoding.hpp"
#include "warpsmith/support/error.hpp"
#include "warpsmith/support/process.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith {
namespace {

std::string without_times(std::string_view log) {
  std::string kept;
  for (const std::string_view line : split(log, '\n')) {
    if (!line.empty() && line.find("Compile time") == std::string_view::npos) {
      kept += fmt::format("{}\n", line);
    }
  }
  return kept;
}

}  // namespace

std::string ptxas_version(const std::string& program) {
  const CommandResult result = run_command({program, "--version"});
  if (result.status != 0) {
    throw Unavailable(fmt::format("{} does not run: {}", program, trim(result.err)));
  }
  return result.out;
}

// "Cuda compilation tools, release 12.4, V12.4.131"
std::optional<int> release_in(std::string_view version) {
  std::string_view release = cut(version, "release ");
  cut(release, ",");
  const std::optional<int> minor = parse_number<int>(cut(release, "."));
  const std::optional<int> major = parse_number<int>(release);
  return major && minor ? std::optional(1000 * *major + 10 * *minor) : std::nullopt;
}

MachineCode run_ptxas(const std::string& text, const std::string& name, const std::string& target,
                      const PtxasOptions& options) {
  const std::string input = "/proc/self/fd/0";
  std::vector<std::string> command = {options.program,   "-v", "-arch=" + target, "-o",
                                      "/proc/self/fd/1", input};
  if (options.line_info) {
    command.emplace_back("-lineinfo");
  }
  if (!options.only_kernel.empty()) {
    command.push_back("--entry=" + options.only_kernel);
  }
  std::string_view source = text;
  remove_prefix(source, byte_order_mark);
  const CommandResult result = run_command(command, source);
  if (result.status == 0 && !result.out.empty()) {
    return {result.out, without_times(result.err)};
  }
  Diagnostic failure = {FindingKind::ptxas, "ptxas refused this module for " + target, name};
  for (std::string_view line : split(trim(result.err), '\n')) {
    const std::string_view located = cut(line, input + ", ");
    failure.notes.emplace_back(located.empty() ? line : located);
  }
  throw Error(failure);
}

}  // namespace warpsmith
