#pragma once

#include <string>

#include "warpsmith/ptx/ir.hpp"

namespace warpsmith::ptx {

struct LiftOptions {
  /// Adds a `main` that prints the module.
  bool with_main = false;
};

/// Returns C++ that defines `ptx::ModuleBuilder build_module()`, which emits the same instructions
/// and data. Line information is left out. Throws a located `Error` if `check` rejects the module,
/// or if the builder cannot express part of it.
std::string lift(const Module& module, const LiftOptions& options = {});

}  // namespace warpsmith::ptx
