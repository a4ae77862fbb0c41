// Runs a launch case: a folder with a kernel, its inputs and its expected outputs. docs/cli.md
// gives the format.
#pragma once

#include <filesystem>

#include "warpsmith/runtime/device.hpp"

namespace warpsmith {

/// Takes the folder or its launch.json, and returns how many buffers it compared. Throws for an
/// error finding, which includes a buffer that differs from what is expected.
int run_launch_case(const std::filesystem::path& path, const Device& device);

}  // namespace warpsmith
