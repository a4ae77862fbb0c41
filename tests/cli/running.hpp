// Runs the programs of this build.
#pragma once

#include <string>
#include <vector>

#include "harness/harness.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::test {

using Words = std::vector<std::string>;

inline constexpr const char* no_gpu = "CUDA_VISIBLE_DEVICES=";
inline constexpr const char* stand_in = "LD_LIBRARY_PATH=" WARPSMITH_STAND_IN_DIR;

inline CommandResult run_with(const Words& environment, const std::string& program,
                              const Words& arguments, std::string_view input = "") {
  Words command = {"env"};
  command.insert(command.end(), environment.begin(), environment.end());
  command.push_back(WARPSMITH_BINARY_DIR "/" + program);
  command.insert(command.end(), arguments.begin(), arguments.end());
  return run_command(command, input);
}

inline CommandResult warpsmith(const Words& arguments, std::string_view input = "") {
  return run_with({no_gpu}, "warpsmith", arguments, input);
}

inline void check_failure(const Words& arguments, int status, std::string_view message) {
  INFO(join(arguments, " "));
  const CommandResult result = warpsmith(arguments);
  CHECK(result.status == status);
  CHECK(has(result.err, message));
}

}  // namespace warpsmith::test
