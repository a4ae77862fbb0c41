// The records of the log that the program's processes write and the command reads.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>

#include "warpsmith/support/error.hpp"

namespace warpsmith::sanitize {

struct LaunchEvent {
  std::uint64_t thread;  ///< The host thread that launches it, and that reports its findings.
  std::string kernel;
  bool is_checked = true;
};

struct FindingEvent {
  std::uint64_t thread;
  Diagnostic finding;
  bool is_fatal = false;
};

struct NoteEvent {
  std::string text;
};

using LogEvent = std::variant<LaunchEvent, FindingEvent, NoteEvent>;

/// The log is a row of fields, each of which holds one encoded event.
std::string encode_event(const LogEvent& event);
LogEvent decode_event(std::string_view bytes);

}  // namespace warpsmith::sanitize
