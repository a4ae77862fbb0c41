#include "input.hpp"

#include <algorithm>
#include <optional>

#include <fmt/core.h>

#include "common.hpp"
#include "folder_walk.hpp"
#include "warpsmith/support/files.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::cli {
namespace {

namespace fs = std::filesystem;

FolderContents assembly_files_at(const std::string& path) {
  if (std::error_code missing; path == "-" || !fs::is_directory(path, missing)) {
    return {{path}, {}};
  }
  FolderContents found = walk_folder(
      path, [](const fs::path& file) { return language_of_file(file.string()).has_value(); });
  if (found.files.empty() && found.failures.empty()) {
    found.failures.emplace_back(fmt::format("there is no .ptx or .s file in '{}'", path));
  }
  return found;
}

}  // namespace

bool is_launch_file(const fs::path& path) {
  return lower_case(path.filename().string()) == "launch.json";
}

void for_each_assembly_file(const std::vector<std::string>& paths,
                            const std::function<void(const std::string&)>& visit,
                            const std::function<void(const std::exception&)>& fail) {
  for (const std::string& path : paths) {
    const FolderContents found = assembly_files_at(path);
    std::ranges::for_each(found.failures, fail);
    for (const fs::path& file : found.files) {
      try {
        visit(file.string());
      } catch (const std::exception& error) {
        fail(error);
      }
    }
  }
}

Input read_assembly(const std::string& path, const std::string& target) {
  // Parsing needs only the language, so any AMD target will do.
  if (!target.empty() && vendor_of(target) != GpuVendor::amd) {
    require_target(target);
  }
  std::string text = path == "-" ? read_standard_input() : read_file(path);
  const Language language = language_of(text, path, target);
  return {path == "-" ? "<stdin>" : path, std::move(text), language};
}

void require_module(const Input& input) {
  if (input.language == Language::amdgcn && language_of(input.text) != Language::amdgcn) {
    throw Error(Diagnostic{FindingKind::target,
                           "an AMDGCN module needs .amdgcn_target, and a kernel", input.name});
  }
}

}  // namespace warpsmith::cli
