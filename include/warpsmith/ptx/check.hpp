// Holds a module to the spec. An error is something that ptxas 13.0 rejects. A warning is
// something that it tolerates, but that the manual does not allow or that is surely a slip.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "warpsmith/ptx/ir.hpp"
#include "warpsmith/ptx/target.hpp"

namespace warpsmith::ptx {

struct CheckOptions {
  /// For a module with no `.target`, which then needs no `.version` either.
  std::optional<Target> target = {};
};

/// Every error and warning, in the order of the text. Nothing is thrown for a faulty module.
std::vector<Diagnostic> check(const Module& module, const CheckOptions& options = {});

/// Parses as well, and goes on after a malformed statement in a function.
std::vector<Diagnostic> check(std::string text, std::string name, const CheckOptions& options = {});

}  // namespace warpsmith::ptx
