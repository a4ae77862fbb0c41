#include "warpsmith/support/process.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "warpsmith/support/error.hpp"
#include "warpsmith/support/files.hpp"

namespace warpsmith {
namespace {

constexpr int standard_streams = 3;

[[noreturn]] void fail(std::string_view action, int error) {
  throw Unavailable(fmt::format("cannot {}: {}", action, std::generic_category().message(error)));
}

// It has no name, so a process that is killed leaves nothing behind.
class MemoryFile {
 public:
  MemoryFile() {
    const int made = memfd_create("warpsmith", MFD_CLOEXEC);
    if (made < 0) {
      fail("make a file in memory", errno);
    }
    // A daemon has closed its standard streams, and their numbers are the child's to use.
    descriptor_ = fcntl(made, F_DUPFD_CLOEXEC, standard_streams);
    const int error = errno;
    close(made);
    if (descriptor_ < 0) {
      fail("make a file in memory", error);
    }
  }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { close(descriptor_); }

  int descriptor() const { return descriptor_; }
  std::string path() const { return fmt::format("/proc/self/fd/{}", descriptor_); }

 private:
  int descriptor_;
};

pid_t spawn(std::vector<std::string> words, const std::array<MemoryFile, standard_streams>& files) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int stream = 0; stream < standard_streams; ++stream) {
    posix_spawn_file_actions_adddup2(&actions, files.at(stream).descriptor(), stream);
  }
  pid_t child = 0;
  const int error = posix_spawnp(&child, pointers[0], &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    fail("run " + words[0], error);
  }
  return child;
}

}  // namespace

CommandResult run_command(const std::vector<std::string>& arguments, std::string_view input) {
  const std::array<MemoryFile, standard_streams> files;
  write_file(files[0].path(), input);
  lseek(files[0].descriptor(), 0, SEEK_SET);
  const pid_t child = spawn(arguments, files);
  int status = 0;
  while (waitpid(child, &status, 0) != child) {
    if (errno != EINTR) {
      fail("wait for " + arguments[0], errno);
    }
  }
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_file(files[1].path()),
          read_file(files[2].path())};
}

}  // namespace warpsmith
