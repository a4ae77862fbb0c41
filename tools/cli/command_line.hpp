#pragma once

namespace warpsmith::cli {

/// The whole `warpsmith` program, which the Python package also runs. Returns the exit status.
int run_command_line(int argc, const char* const* argv);

}  // namespace warpsmith::cli
