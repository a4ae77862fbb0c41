#include "sanitize/driver/session.hpp"

#include "sanitize/driver/call.hpp"

namespace warpsmith::sanitize {
namespace {

CpuOptions device_options() {
  CpuOptions options = settings().cpu;
  // Few multiprocessors keep grids small, but CUTLASS needs enough for a cluster of eight.
  options.multiprocessors = 8;
  options.progress = [](const LaunchProgress& progress) {
    Reporter(settings()).progress(progress);
  };
  return options;
}

ModuleOptions module_options() {
  ModuleOptions options = ModuleOptions::from_environment();
  options.warn = [](const Diagnostic& warning) {
    Reporter(settings()).finding(warning);
  };
  options.rules = settings().rules();
  return options;
}

Result error_after(Ending ending) {
  switch (ending) {
    case Ending::illegal_address:
      return error::illegal_address;
    case Ending::misaligned_address:
      return error::misaligned_address;
    case Ending::illegal_instruction:
      return error::illegal_instruction;
    case Ending::failed_assertion:
      return error::assertion;
    case Ending::hang:
      return error::launch_timeout;
    default:
      return error::launch_failed;
  }
}

}  // namespace

const Settings& settings() {
  static const Settings& instance = *new Settings(Settings::from_environment());
  return instance;
}

Session::Session()
    : cpu(device_options(), module_options()),
      target(settings().cpu.target),
      filter(settings().kernel_pattern) {}

Session& session() {
  return immortal<Session>();
}

void conclude(const WorkReport& work) {
  const bool was_stopped = work.ending != Ending::completed && work.ending != Ending::refused;
  for (const Diagnostic& finding : work.allowed) {
    report(finding);
  }
  for (const Diagnostic& finding : work.findings) {
    if (was_stopped && &finding == &work.findings.back()) {
      report_fatal(finding);
    } else {
      report(finding);
    }
  }
  refuse_unless(work.ending != Ending::refused);
  if (was_stopped) {
    session().lasting_error = error_after(work.ending);
  }
}

}  // namespace warpsmith::sanitize
