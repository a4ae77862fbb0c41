#include "input.hpp"

#include <algorithm>
#include <optional>

#include <fmt/core.h>

#include "common.hpp"
#include "folder_walk.hpp"
#include "support/encoding.hpp"
#include "warpsmith/support/files.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::cli {
namespace {

namespace fs = std::filesystem;

Language language_of_text(std::string_view text) {
  remove_prefix(text, byte_order_mark);
  while (!text.empty()) {
    const std::string_view rest = cut(text, "\n");
    const auto starts = [line = trim(text)](std::string_view word) {
      return line.starts_with(word);
    };
    if (starts(".version") || starts(".target") || starts(".entry")) {
      return Language::ptx;
    }
    if (starts(".amd") || starts(".text") || starts(".macro") || starts("s_") || starts("v_")) {
      return Language::amdgcn;
    }
    text = rest;
  }
  return Language::ptx;
}

FolderContents assembly_files_at(const std::string& path) {
  if (std::error_code missing; path == "-" || !fs::is_directory(path, missing)) {
    return {{path}, {}};
  }
  FolderContents found =
      walk_folder(path, [](const fs::path& file) { return language_of_name(file).has_value(); });
  if (found.files.empty() && found.failures.empty()) {
    found.failures.emplace_back(fmt::format("there is no .ptx or .s file in '{}'", path));
  }
  return found;
}

}  // namespace

std::optional<Language> language_of_name(const fs::path& path) {
  const std::string name = lower_case(path.filename().string());
  if (name.ends_with(".ptx")) {
    return Language::ptx;
  }
  return name.ends_with(".s") ? std::optional(Language::amdgcn) : std::nullopt;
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

bool is_amdgcn_target(const std::string& target) {
  return target.starts_with("gfx");
}

Input read_assembly(const std::string& path, const std::string& target) {
  if (!target.empty() && !is_amdgcn_target(target)) {
    require_target(target);
  }
  Input input = path == "-" ? Input{"<stdin>", read_standard_input(), Language::ptx}
                            : Input{path, read_file(path), Language::ptx};
  if (const std::optional<Language> named = language_of_name(path)) {
    input.language = *named;
  } else if (target.empty()) {
    input.language = language_of_text(input.text);
  } else if (is_amdgcn_target(target)) {
    input.language = Language::amdgcn;
  }
  return input;
}

}  // namespace warpsmith::cli
