// Validates AMDGCN against the spec. Also finds mistakes that the assembler accepts but that fail
// on a GPU: a missing wait, a missing wait state, and a descriptor or metadata that contradicts the
// code.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "warpsmith/support/error.hpp"

namespace warpsmith::amdgcn {

struct CheckOptions {
  /// The target to assume if the file has no `.amdgcn_target`, such as gfx942.
  std::string target = {};
  /// Symbols that are set before the first line, as by llvm-mc's `--defsym`.
  std::map<std::string, std::int64_t> symbols = {};
  /// Where to search for an `.include`, as with llvm-mc's `-I`.
  std::vector<std::string> include_folders = {};
};

/// Returns every error and warning. An invalid file does not throw. An `.include` is also
/// searched for next to the file `name`, and in the working folder.
std::vector<Diagnostic> check(std::string text, std::string name, const CheckOptions& options = {});

}  // namespace warpsmith::amdgcn
