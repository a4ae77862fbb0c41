// The user's program, before it starts.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "warpsmith/support/target.hpp"

namespace warpsmith::sanitize {

/// Looks the name up as a shell would. Throws `Unavailable` if there is no such program.
std::filesystem::path find_program(const std::string& name);

/// The target that the program's own device code needs, if `usual` cannot run it.
std::optional<Target> target_for_program(const std::filesystem::path& program, Target usual);

}  // namespace warpsmith::sanitize
