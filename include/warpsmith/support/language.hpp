// Detects whether assembly is PTX or AMDGCN.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace warpsmith {

enum class Language : std::uint8_t { ptx, amdgcn };

/// Decides by the extension, which is `.ptx` or `.s` in any letter case.
std::optional<Language> language_of_file(std::string_view file_name);

/// Decides by the file's extension, then by the target's vendor, and then by the text. The default
/// is PTX.
Language language_of(std::string_view text, std::string_view file_name = {},
                     std::string_view target = {});

/// ".ptx" or ".s".
std::string_view extension_of(Language language);

/// "<ptx>" or "<amdgcn>", which messages show for a text that came from no file.
std::string_view placeholder_name(Language language);

}  // namespace warpsmith
