// Running another program, such as an assembler.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpsmith {

struct CommandResult {
  int status;  ///< The exit status, or -1 if a signal ended the program.
  std::string out;
  std::string err;
};

/// Runs a program from the PATH, with no shell, and waits for it. Its standard streams are
/// in-memory files, which it can also open as /proc/self/fd/N. Throws `Unavailable` if the program
/// cannot be run.
CommandResult run_command(const std::vector<std::string>& arguments, std::string_view input = "");

}  // namespace warpsmith
