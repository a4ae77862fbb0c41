#include "sanitize/report/reporter.hpp"

#include <cstdio>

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

// One write to a file that is opened for appending never mixes with another process's. The file is
// opened each time, because a program may close descriptors that it does not know.
bool append(const std::string& path, const LogEvent& event) {
  const int log = open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  if (log < 0) {
    return false;
  }
  const std::string record = FieldWriter().text(encode_event(event)).bytes();
  const bool is_whole = write(log, record.data(), record.size()) == std::ssize(record);
  close(log);
  return is_whole;
}

void append_or_print(const std::string& path, const FindingEvent& event) {
  if (!append(path, event)) {
    std::fputs(("warpsmith: " + to_string(event.finding) + "\n").c_str(), stderr);
  }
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
