// Validates a module against the spec. An error is something that ptxas 13.0 rejects. A warning is
// something that ptxas tolerates, but that the manual does not allow or that is clearly a mistake.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "warpsmith/ptx/ir.hpp"
#include "warpsmith/ptx/target.hpp"

namespace warpsmith::ptx {

struct CheckOptions {
  /// The target to assume if the module has no `.target`. It then needs no `.version` either.
  std::optional<Target> target = {};
};

/// Returns every error and warning, in source order. An invalid module does not throw.
std::vector<Diagnostic> check(const Module& module, const CheckOptions& options = {});

/// Parses the text and then checks it. Parsing continues after a malformed statement in a function.
std::vector<Diagnostic> check(std::string text, std::string name, const CheckOptions& options = {});

}  // namespace warpsmith::ptx
