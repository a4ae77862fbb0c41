#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sanitize/report/settings.hpp"

namespace warpsmith::sanitize {

/// This process's environment, changed so that a program and all that it starts load the libraries
/// in `folder` in place of CUDA's, and those get these settings. Throws if one is missing.
std::vector<std::string> environment_for(const std::filesystem::path& folder,
                                         const Settings& settings);

}  // namespace warpsmith::sanitize
