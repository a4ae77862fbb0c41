#pragma once

#include <string>

#include "warpsmith/ptx/ir.hpp"

namespace warpsmith::ptx {

struct LiftOptions {
  /// Adds a `main` that prints the module.
  bool with_main = false;
};

/// C++ that defines `ptx::ModuleBuilder build_module()`, which emits the same instructions and
/// data. Line information is left out. Throws a located `Error` for a module that `check` faults,
/// and for whatever the builder cannot express.
std::string lift(const Module& module, const LiftOptions& options = {});

}  // namespace warpsmith::ptx
