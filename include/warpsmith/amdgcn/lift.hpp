#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "warpsmith/amdgcn/ir.hpp"

namespace warpsmith::amdgcn {

struct LiftOptions {
  /// Adds a `main` that prints the module.
  bool with_main = false;
  /// These three are the same as in `CheckOptions`.
  std::string target = {};
  std::map<std::string, std::int64_t> symbols = {};
  std::vector<std::string> include_folders = {};
};

/// Returns C++ that defines `amdgcn::ModuleBuilder build_module()`, whose text assembles to the
/// same code, data and descriptors. Debug information is left out. Throws a located `Error` for
/// anything that the assembler rejects, and for anything that the builder cannot express.
std::string lift(Module module, const LiftOptions& options = {});

}  // namespace warpsmith::amdgcn
