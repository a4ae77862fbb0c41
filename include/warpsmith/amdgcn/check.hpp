// Holds AMDGCN to the spec, and finds what the assembler takes in silence and the GPU gets wrong: a
// missing wait, a missing wait state, and a descriptor or metadata that belies the code.
#pragma once

#include <string>
#include <vector>

#include "warpsmith/support/error.hpp"

namespace warpsmith::amdgcn {

struct CheckOptions {
  /// gfx90a, gfx942 or gfx950, for a file with no `.amdgcn_target`.
  std::string target = {};
};

/// Every error and warning. Nothing is thrown for a faulty file. An `.include` is looked for beside
/// the file that `name` names, and then in the working folder.
std::vector<Diagnostic> check(std::string text, std::string name, const CheckOptions& options = {});

}  // namespace warpsmith::amdgcn
