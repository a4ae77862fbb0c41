#pragma once

#include <string>

#include "warpsmith/amdgcn/ir.hpp"

namespace warpsmith::amdgcn {

struct LiftOptions {
  /// Adds a `main` that prints the module.
  bool with_main = false;
  /// The target to assume if the file has no `.amdgcn_target`: gfx90a, gfx942 or gfx950.
  std::string target = {};
};

/// Returns C++ that defines `amdgcn::ModuleBuilder build_module()`, whose text assembles to the
/// same code, data and descriptors. Debug information is left out. Throws a located `Error` for
/// anything that `check` rejects, except missing waits and hazards, and for anything that the
/// builder cannot express.
std::string lift(Module module, const LiftOptions& options = {});

}  // namespace warpsmith::amdgcn
