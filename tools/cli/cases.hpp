// The launch cases that a command is given.
#pragma once

#include <filesystem>
#include <functional>
#include <set>

#include "warpsmith/support/error.hpp"

namespace warpsmith::cli {

/// A case is a folder or its launch.json. A folder also stands for all the cases under it.
std::set<std::filesystem::path> cases_at(const std::filesystem::path& path,
                                         const std::function<void(const Unavailable&)>& fail);

}  // namespace warpsmith::cli
