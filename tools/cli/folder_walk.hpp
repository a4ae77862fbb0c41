// Finds the files under a folder, for commands that must not skip any file silently.
#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "warpsmith/support/error.hpp"

namespace warpsmith::cli {

struct FolderContents {
  /// The files, sorted. Unreadable files are included, so that reading them reports the reason.
  std::vector<std::filesystem::path> files;
  /// Folders that cannot be listed, and pipes or devices whose names match.
  std::vector<Unavailable> failures;
};

/// Follows symbolic links, and enters each folder once. Prints a note for a dangling link.
FolderContents walk_folder(const std::filesystem::path& folder,
                           const std::function<bool(const std::filesystem::path&)>& is_wanted);

}  // namespace warpsmith::cli
