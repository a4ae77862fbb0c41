// The assembly files that a command is given.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace warpsmith::cli {

enum class Language : std::uint8_t { ptx, amdgcn };

struct Input {
  std::string name;
  std::string text;
  Language language;
};

/// A folder stands for the `.ptx` and `.s` files under it.
std::vector<std::string> assembly_files(const std::vector<std::string>& paths);

/// `-` is standard input. The language is that of the extension, or else of `target`, or else of
/// the first line that tells.
Input read_assembly(const std::string& path, const std::string& target);

/// For a command that has no use for AMDGCN.
Input read_ptx(const std::string& path);

bool is_amdgcn_target(const std::string& target);

}  // namespace warpsmith::cli
