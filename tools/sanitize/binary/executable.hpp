// What a program's own file says about how to run it. A file that is not an intact 64-bit ELF file,
// such as a script, says nothing.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "warpsmith/support/target.hpp"

namespace warpsmith::sanitize {

/// The oldest target that runs all the program's device code, unless `usual` does.
std::optional<Target> target_needed_by(std::string_view executable, Target usual);

/// The libraries that the program needs and finds through its DT_RPATH, which the loader searches
/// before LD_LIBRARY_PATH. `origin` is the program's folder.
std::vector<std::string> libraries_on_rpath(std::string_view executable,
                                            const std::filesystem::path& origin);

}  // namespace warpsmith::sanitize
