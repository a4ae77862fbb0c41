// The stored form of a signature. docs/embedding.md has the format.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "warpsmith/support/signature.hpp"

namespace warpsmith {

inline constexpr int signature_format_version = 1;

/// In the order of `Direction`.
inline constexpr std::array direction_names = {"input", "output", "inout"};

struct NamedSignature {
  std::string entry;  ///< Empty if the file names no kernel.
  Signature signature;
};

/// It checks the notation, and leaves the meaning to `CompiledSignature`.
NamedSignature parse_signature(std::string_view json, const std::string& name);

}  // namespace warpsmith
