#pragma once

#include <string>

#include "warpsmith/amdgcn/ir.hpp"

namespace warpsmith::amdgcn {

struct LiftOptions {
  /// Adds a `main` that prints the module.
  bool with_main = false;
  /// gfx90a, gfx942 or gfx950, for a file with no `.amdgcn_target`.
  std::string target = {};
};

/// C++ that defines `amdgcn::ModuleBuilder build_module()`, whose text assembles to the same code,
/// data and descriptors. Debug information is left out. Throws a located `Error` for what `check`
/// faults, but for waits and hazards, and for whatever the builder cannot express.
std::string lift(Module module, const LiftOptions& options = {});

}  // namespace warpsmith::amdgcn
