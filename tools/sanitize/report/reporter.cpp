#include "sanitize/report/reporter.hpp"

#include <cstdio>
#include <cstdlib>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "sanitize/report/event.hpp"
#include "sanitize/report/fields.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::sanitize {
namespace {

// No two threads have the same one, even in different processes.
std::uint64_t this_thread_id() {
  return static_cast<std::uint64_t>(syscall(SYS_gettid));
}

void print_directly(const Diagnostic& finding) {
  std::fputs(("warpsmith: " + to_string(finding) + "\n").c_str(), stderr);
}

// One write to a file that is opened for appending never mixes with another process's. The file is
// opened each time, because a program may close descriptors that it does not know.
void append(const std::string& path, const LogEvent& event) {
  if (path.empty()) {
    return;
  }
  const std::string record = FieldWriter().text(encode_event(event)).bytes();
  const int log = open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  if (log < 0 || write(log, record.data(), record.size()) != std::ssize(record)) {
    // To go on would let a faulty program pass.
    print_directly(
        Diagnostic{FindingKind::unavailable,
                   fmt::format("this process ends, because it cannot report to 'warpsmith "
                               "sanitize' through '{}'",
                               path)});
    std::_Exit(2);
  }
  close(log);
}

void append_or_print(const std::string& path, const FindingEvent& event) {
  if (path.empty()) {
    print_directly(event.finding);
  }
  append(path, event);
}

}  // namespace

void Reporter::launch(const std::string& kernel, bool is_checked) const {
  append(log_path_, LaunchEvent{this_thread_id(), kernel, is_checked});
}

void Reporter::finding(const Diagnostic& finding) const {
  append_or_print(log_path_, {this_thread_id(), finding, false});
}

void Reporter::fatal_finding(const Diagnostic& finding) const {
  append_or_print(log_path_, {this_thread_id(), finding, true});
}

void Reporter::progress(const LaunchProgress& progress) const {
  append(log_path_,
         NoteEvent{fmt::format("'{}' has run for {:.0f} s: {} of {} done",
                               demangled(progress.kernel), progress.seconds,
                               progress.finished_blocks, count_of(progress.blocks, "block"))});
}

}  // namespace warpsmith::sanitize
