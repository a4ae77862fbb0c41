// Finds the files under a folder, for a command that must not pass over any in silence.
#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "warpsmith/support/error.hpp"

namespace warpsmith::cli {

struct FolderContents {
  /// Sorted. One that cannot be read is here too, so that reading it gives the reason.
  std::vector<std::filesystem::path> files;
  /// A folder that cannot be listed, or a pipe or a device that has a wanted name.
  std::vector<Unavailable> failures;
};

/// It follows links, and enters each folder once. A link that leads nowhere gets a note.
FolderContents walk_folder(const std::filesystem::path& folder,
                           const std::function<bool(const std::filesystem::path&)>& is_wanted);

}  // namespace warpsmith::cli
