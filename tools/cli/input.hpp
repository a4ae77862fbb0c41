// The assembly files that a command is given.
#pragma once

#include <exception>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "warpsmith/support/language.hpp"

namespace warpsmith::cli {

struct Input {
  std::string name;
  std::string text;
  Language language;
};

bool is_launch_file(const std::filesystem::path& path);

/// Visits each path, or for a folder, the `.ptx` and `.s` files under it. An error from `visit` or
/// from the folder walk is passed to `fail`, and the remaining files are still visited.
void for_each_assembly_file(const std::vector<std::string>& paths,
                            const std::function<void(const std::string&)>& visit,
                            const std::function<void(const std::exception&)>& fail);

/// `-` is standard input.
Input read_assembly(const std::string& path, const std::string& target);

/// Throws for a bare list of AMDGCN instructions, which only the tools for text accept.
void require_module(const Input& input);

}  // namespace warpsmith::cli
