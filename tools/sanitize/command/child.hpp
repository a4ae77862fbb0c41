// The user's program, while it runs.
#pragma once

#include <chrono>
#include <csignal>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace warpsmith::sanitize {

struct ChildExit {
  int status = 0;  ///< As a shell gives it: 128 plus the signal, if there was one.
  int signal = 0;
};

/// It shares this process's standard streams. While it exists, the signals that would end this
/// process go to the program instead. Only one can exist at a time.
class Child {
 public:
  Child(const std::filesystem::path& program, std::vector<std::string> arguments,
        std::vector<std::string> environment);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  /// Kills the program if it still runs.
  ~Child();

  /// Gives nothing if the program has not ended in that time.
  std::optional<ChildExit> wait_for(std::chrono::milliseconds time);

 private:
  void handle(int signal, void (*handler)(int, siginfo_t*, void*));
  void restore_signals();

  pid_t process_ = 0;
  std::map<int, struct sigaction> old_actions_;
};

}  // namespace warpsmith::sanitize
