#include <cstring>

#include <fmt/core.h>

#include "common.hpp"
#include "finding_log.hpp"
#include "sanitize/command/child.hpp"
#include "sanitize/command/environment.hpp"
#include "sanitize/command/event_log.hpp"
#include "sanitize/command/program.hpp"
#include "sanitize/command/run_report.hpp"
#include "sanitize/report/kernel_filter.hpp"

namespace warpsmith::cli {
namespace {

std::string choose_target(const std::string& given, const std::filesystem::path& program) {
  if (!given.empty()) {
    require_target(given);
    if (vendor_of(given) != GpuVendor::nvidia) {
      fail_usage(fmt::format("a CUDA program needs an NVIDIA target, not '{}'", given));
    }
    return given;
  }
  const Target usual(CpuOptions().target);
  const std::optional<Target> needed = sanitize::target_for_program(program, usual);
  if (needed) {
    note(fmt::format("the target is {}, because {} cannot run the program's device code",
                     needed->name(), usual.name()));
  }
  return std::string(needed.value_or(usual).name());
}

void write_findings(FindingLog log, const sanitize::RunReport& report) {
  for (const Diagnostic& finding : report.findings()) {
    log.add(finding);
  }
  log.write();
}

void note_failure(sanitize::ChildExit exit) {
  if (exit.signal != 0) {
    note(fmt::format("signal {} ({}) ended the program", exit.signal, strsignal(exit.signal)));
  } else if (exit.status != 0) {
    note(fmt::format("the program exited with status {}", exit.status));
  }
}

}  // namespace

int sanitize_program(const SanitizeOptions& options, const FindingOptions& finding_options) {
  const std::filesystem::path program = sanitize::find_program(options.command.front());
  const sanitize::KernelFilter valid_pattern(options.kernel_pattern);
  std::vector<std::string> inputs = options.command;
  inputs.front() = program;
  const FindingLog log(finding_options, inputs);
  sanitize::EventLog events;
  sanitize::Settings settings = {options.cpu, options.kernel_pattern, finding_options.allowed,
                                 finding_options.denied, events.path()};
  settings.cpu.target = choose_target(options.target, program);
  const std::vector<std::string> environment =
      sanitize::environment_for(options.substitutes, settings);
  sanitize::RunReport report(settings, print_error);
  const bool can_rewrite = is_due(finding_options.sarif_path, Progress::partial);
  if (can_rewrite) {
    write_findings(log, report);  // A file that cannot be written should not cost a long run.
  }

  sanitize::Child child(program, options.command, environment);
  std::optional<sanitize::ChildExit> exit;
  while (!exit) {
    exit = child.wait_for(std::chrono::milliseconds(20));
    const std::size_t known = report.count();
    events.read([&](const sanitize::LogEvent& event) { report.add(event); });
    if (can_rewrite && report.count() > known) {
      write_findings(log, report);  // A CI service ends a job that takes too long with SIGKILL.
    }
  }
  note_failure(*exit);
  report.finish();
  write_findings(log, report);
  return report.count(Severity::error) > 0 ? exit_input_at_fault : exit->status;
}

}  // namespace warpsmith::cli
