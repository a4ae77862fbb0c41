// What a module's text says about its bounded waits, and the finding for one that gave up.
#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "support/shared_names.hpp"
#include "warpsmith/ptx/ir.hpp"

namespace warpsmith {

struct BoundedWait {
  std::size_t report_bytes() const;
  /// Returns nothing unless a thread has written the report.
  std::optional<Diagnostic> finding(const std::byte* report) const;

  std::string variable;  ///< It receives the address of the report.
  std::chrono::nanoseconds limit;
  std::string file;
  std::string function = {};
  std::string origin = {};
  std::vector<SharedNames> shared = {};  ///< One for each address that follows the report.
};

/// Empty unless the module was built with `DebugOptions::wait_limit`.
std::vector<BoundedWait> bounded_waits_of(const ptx::Module& module);

}  // namespace warpsmith
