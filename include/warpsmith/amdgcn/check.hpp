// Validates AMDGCN against the spec. Also finds mistakes that the assembler accepts but that fail
// on a GPU: a missing wait, a missing wait state, and a descriptor or metadata that contradicts the
// code.
#pragma once

#include <string>
#include <vector>

#include "warpsmith/support/error.hpp"

namespace warpsmith::amdgcn {

struct CheckOptions {
  /// The target to assume if the file has no `.amdgcn_target`: gfx90a, gfx942 or gfx950.
  std::string target = {};
};

/// Returns every error and warning. An invalid file does not throw. An `.include` is searched for
/// next to the file `name`, and then in the working folder.
std::vector<Diagnostic> check(std::string text, std::string name, const CheckOptions& options = {});

}  // namespace warpsmith::amdgcn
