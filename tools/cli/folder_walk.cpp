#include "folder_walk.hpp"

#include <algorithm>
#include <deque>
#include <set>

#include <fmt/core.h>

#include "common.hpp"

namespace warpsmith::cli {
namespace {

namespace fs = std::filesystem;

class Walker {
 public:
  explicit Walker(const std::function<bool(const fs::path&)>& is_wanted) : is_wanted_(is_wanted) {}

  FolderContents walk(const fs::path& root) {
    for (waiting_ = {root}; !waiting_.empty();) {
      const fs::path folder = std::move(waiting_.front());
      waiting_.pop_front();
      try {
        enter(folder);
      } catch (const fs::filesystem_error& error) {
        fail(folder, error.code().message());
      }
    }
    std::ranges::sort(found_.files);
    return std::move(found_);
  }

 private:
  void enter(const fs::path& folder) {
    if (entered_.insert(fs::canonical(folder)).second) {
      const std::set<fs::directory_entry> entries(fs::directory_iterator(folder), {});
      std::ranges::for_each(entries, [&](const fs::directory_entry& entry) { add(entry); });
    }
  }

  void add(const fs::directory_entry& entry) {
    std::error_code error;
    std::error_code same_error;
    const fs::file_status status = entry.status(error);
    const bool is_link = entry.is_symlink(same_error);
    if (fs::is_directory(status)) {
      // Links are visited last, so that a folder is reported under its real path where possible.
      waiting_.insert(is_link ? waiting_.end() : waiting_.begin(), entry.path());
    } else if (is_wanted_(entry.path()) && fs::is_other(status)) {
      fail(entry.path(), "it is not a regular file");
    } else if (is_wanted_(entry.path())) {
      found_.files.push_back(entry.path());
    } else if (error && is_link && error != std::errc::permission_denied) {
      note(fmt::format("skipping the link '{}': {}", entry.path().string(), error.message()));
    } else if (error) {
      fail(entry.path(), error.message());
    }
  }

  void fail(const fs::path& path, const std::string& reason) {
    found_.failures.emplace_back(fmt::format("cannot read '{}': {}", path.string(), reason));
  }

  const std::function<bool(const fs::path&)>& is_wanted_;
  std::deque<fs::path> waiting_;
  std::set<fs::path> entered_;
  FolderContents found_;
};

}  // namespace

FolderContents walk_folder(const fs::path& folder,
                           const std::function<bool(const fs::path&)>& is_wanted) {
  return Walker(is_wanted).walk(folder);
}

}  // namespace warpsmith::cli
