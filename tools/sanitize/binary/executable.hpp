// The device code in a program's own file.
#pragma once

#include <optional>
#include <string_view>

#include "warpsmith/support/target.hpp"

namespace warpsmith::sanitize {

/// The oldest target that runs all the program's device code, unless `usual` does. Gives nothing
/// for a file that is not an intact 64-bit ELF file, such as a script.
std::optional<Target> target_needed_by(std::string_view executable, Target usual);

}  // namespace warpsmith::sanitize
