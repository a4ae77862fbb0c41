#include "cli/input.hpp"

#include <algorithm>
#include <optional>

#include <fmt/core.h>

#include "cli/common.hpp"
#include "support/source_text.hpp"
#include "support/text.hpp"

namespace warpsmith::cli {
namespace {

namespace fs = std::filesystem;

std::optional<Language> language_of_name(const fs::path& path) {
  if (path.extension() == ".ptx") {
    return Language::ptx;
  }
  return path.extension() == ".s" ? std::optional(Language::amdgcn) : std::nullopt;
}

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

std::vector<std::string> files_under(const std::string& path) {
  if (!fs::is_directory(path)) {
    return {path};
  }
  std::vector<std::string> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path)) {
    if (!entry.is_directory() && language_of_name(entry.path())) {
      files.push_back(entry.path().string());
    }
  }
  if (files.empty()) {
    fail_usage(fmt::format("there is no .ptx or .s file in '{}'", path));
  }
  std::ranges::sort(files);
  return files;
}

std::string read_text(const std::string& path) {
  if (path == "-") {
    return read_standard_input(max_file_bytes + 1);
  }
  std::error_code unknown;
  if (fs::is_regular_file(path, unknown)) {
    require_parsable_size(fs::file_size(path), path);  // Before any time goes into reading it.
  }
  return read_file(path, max_file_bytes + 1);
}

}  // namespace

std::vector<std::string> assembly_files(const std::vector<std::string>& paths) {
  std::vector<std::string> files;
  for (const std::string& path : paths) {
    std::ranges::copy(files_under(path), std::back_inserter(files));
  }
  return files;
}

bool is_amdgcn_target(const std::string& target) {
  return target.starts_with("gfx");
}

Input read_assembly(const std::string& path, const std::string& target) {
  if (!target.empty() && !is_amdgcn_target(target)) {
    require_target(target);
  }
  Input input = {path == "-" ? "<stdin>" : path, read_text(path), Language::ptx};
  if (const std::optional<Language> named = language_of_name(path)) {
    input.language = *named;
  } else if (target.empty()) {
    input.language = language_of_text(input.text);
  } else if (is_amdgcn_target(target)) {
    input.language = Language::amdgcn;
  }
  return input;
}

Input read_ptx(const std::string& path) {
  Input input = read_assembly(path, "");
  if (input.language == Language::amdgcn) {
    fail_usage(fmt::format("'{}' is AMDGCN, and this command takes only PTX", input.name));
  }
  return input;
}

}  // namespace warpsmith::cli
