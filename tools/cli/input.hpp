// The assembly files that a command is given.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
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

/// `-` is standard input.
Input read_assembly(const std::string& path, const std::string& target);

/// Reads the arguments of `--defsym`.
std::map<std::string, std::int64_t> defined_symbols(const std::vector<std::string>& definitions);

/// Throws for a bare list of AMDGCN instructions, which only the tools for text accept.
void require_module(const Input& input);

}  // namespace warpsmith::cli
