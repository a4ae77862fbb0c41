// The assembly files that a command is given.
#pragma once

#include <cstdint>
#include <exception>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace warpsmith::cli {

enum class Language : std::uint8_t { ptx, amdgcn };

struct Input {
  std::string name;
  std::string text;
  Language language;
};

/// That of the extension, in any letter case.
std::optional<Language> language_of_name(const std::filesystem::path& path);

/// Visits each path, and for a folder, the `.ptx` and `.s` files under it. It goes on after a
/// failure, of `visit` or of the walk, and passes it to `fail`.
void for_each_assembly_file(const std::vector<std::string>& paths,
                            const std::function<void(const std::string&)>& visit,
                            const std::function<void(const std::exception&)>& fail);

/// `-` is standard input. The language is that of the extension, or else of `target`, or else of
/// the first line that tells.
Input read_assembly(const std::string& path, const std::string& target);

bool is_amdgcn_target(const std::string& target);

}  // namespace warpsmith::cli
