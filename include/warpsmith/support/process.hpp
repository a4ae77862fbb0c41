// Running another program, such as an assembler.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpsmith {

struct CommandResult {
  int status;  ///< -1 if a signal ended it.
  std::string out;
  std::string err;
};

/// Runs a program from the PATH, with no shell, and waits for it. Its three streams are files in
/// memory, which it may also open as /proc/self/fd/N. Throws `Unavailable` if it cannot be run.
CommandResult run_command(const std::vector<std::string>& arguments, std::string_view input = "");

}  // namespace warpsmith
