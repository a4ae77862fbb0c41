// The command's end of the log that every `Reporter` appends to.
#pragma once

#include <functional>
#include <string>

#include "sanitize/report/event.hpp"

namespace warpsmith::sanitize {

/// A temporary file, which only this user can open.
class EventLog {
 public:
  EventLog();
  EventLog(const EventLog&) = delete;
  EventLog& operator=(const EventLog&) = delete;
  ~EventLog();

  const std::string& path() const { return path_; }

  /// Passes on each event that has been appended since the last call.
  void read(const std::function<void(const LogEvent&)>& receive);

 private:
  std::string path_;
  int file_;
  std::string unfinished_;  // The start of a record whose end has not been read.
};

}  // namespace warpsmith::sanitize
