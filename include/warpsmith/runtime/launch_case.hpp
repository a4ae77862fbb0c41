// Runs a launch case: a folder with a kernel, its inputs and its expected outputs. docs/cli.md
// gives the format.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "warpsmith/runtime/timing.hpp"

namespace warpsmith {

/// Takes the folder or its launch.json, and returns how many buffers it compared. Throws for an
/// error finding, which includes a buffer that differs from what is expected.
int run_launch_case(const std::filesystem::path& path, const Device& device);

struct CaseTiming {
  std::string kernel;
  double bytes = 0;  ///< The total size of its buffers.
  int compared = 0;  ///< How many of them have expected contents.
  /// Why a buffer was wrong. Then nothing was timed.
  std::optional<std::string> mismatch = {};
  Timing timing = {};
};

/// Reads the case, and returns the files that it consists of. Throws if it is malformed.
std::vector<std::filesystem::path> launch_case_files(const std::filesystem::path& path);

/// Runs the case once and compares its buffers, and then times it on copies of its inputs.
CaseTiming time_launch_case(const std::filesystem::path& path, const Stream& stream);

}  // namespace warpsmith
