#pragma once

#include <filesystem>

namespace warpsmith::cli {

/// The whole `warpsmith` program, which the Python package also runs. Returns the exit status.
/// `substitutes` is the folder with the libraries that `sanitize` gives a program in place of
/// CUDA's.
int run_command_line(int argc, const char* const* argv, const std::filesystem::path& substitutes);

}  // namespace warpsmith::cli
