#include "sanitize/command/event_log.hpp"

#include <array>
#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "sanitize/report/fields.hpp"

namespace warpsmith::sanitize {

// The path is absolute, because the program may change its folder.
EventLog::EventLog()
    : path_(absolute(std::filesystem::temp_directory_path()) / "warpsmith-sanitize-XXXXXX"),
      file_(mkostemp(path_.data(), O_CLOEXEC)) {
  if (file_ < 0) {
    throw Unavailable(fmt::format("cannot make the temporary file '{}': {}", path_,
                                  std::generic_category().message(errno)));
  }
}

EventLog::~EventLog() {
  unlink(path_.c_str());
  close(file_);
}

void EventLog::read(const std::function<void(const LogEvent&)>& receive) {
  std::array<char, 65536> piece = {};
  for (bool has_more = true; has_more;) {
    const ssize_t count = ::read(file_, piece.data(), piece.size());
    if (count <= 0) {
      return;
    }
    has_more = count == std::ssize(piece);
    unfinished_.append(piece.data(), static_cast<std::size_t>(count));
    FieldReader records(unfinished_);
    while (const std::optional<std::string_view> record = records.next()) {
      receive(decode_event(*record));
    }
    unfinished_.erase(0, unfinished_.size() - records.rest().size());
    // Otherwise a program of millions of launches would fill the disk.
    fallocate(file_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, lseek(file_, 0, SEEK_CUR));
  }
}

}  // namespace warpsmith::sanitize
