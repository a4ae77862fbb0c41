#include "cases.hpp"

#include <fmt/core.h>

#include "common.hpp"
#include "folder_walk.hpp"
#include "input.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::cli {
namespace {

namespace fs = std::filesystem;

// A folder with only a kernel also counts as a case, so that its missing launch file is reported.
bool marks_a_case(const fs::path& file) {
  return is_launch_file(file) ||
         (language_of_file(file.string()) && lower_case(file.stem().string()) == "kernel");
}

void note_skipped(const fs::path& file) {
  note(fmt::format("skipping '{}', which is not a case or its kernel", file.string()));
}

}  // namespace

std::set<fs::path> cases_at(const fs::path& path,
                            const std::function<void(const Unavailable&)>& fail) {
  std::error_code missing;
  if (fs::is_regular_file(path, missing) && lower_case(path.extension().string()) != ".json") {
    note_skipped(path);
    return {};
  }
  if (!fs::is_directory(path, missing)) {
    return {path};
  }
  const FolderContents found = walk_folder(path, [](const fs::path& file) {
    return is_launch_file(file) || language_of_file(file.string());
  });
  std::set<fs::path> cases;
  for (const fs::path& file : found.files) {
    if (marks_a_case(file)) {
      cases.insert(file.parent_path());
    } else {
      note_skipped(file);
    }
  }
  for (const Unavailable& failure : found.failures) {
    fail(failure);
  }
  if (cases.empty() && found.failures.empty()) {
    fail(Unavailable(fmt::format("there is no launch.json in '{}'", path.string())));
  }
  return cases;
}

}  // namespace warpsmith::cli
