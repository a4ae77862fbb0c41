// Reports on the kernels of one module, as far as its text alone tells.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "warpsmith/runtime/inspect.hpp"

namespace warpsmith::inspection {

struct ModuleText {
  const std::string& text;
  std::string name;
  std::string stored_code = {};  ///< A bundle's machine code for the target, if it has any.
};

/// A report that lacks only its occupancy, and what the kernel declares about its launch.
struct DeclaredKernel {
  KernelReport report;
  std::optional<std::uint32_t> threads = {};  ///< The required size of a block, or the largest.
  bool takes_dynamic_shared = false;
};

/// Adds to `notes` what the reports lack.
std::vector<DeclaredKernel> report_ptx(const ModuleText& module, const InspectOptions& options,
                                       std::vector<std::string>& notes);
std::vector<DeclaredKernel> report_amdgcn(const ModuleText& module, const InspectOptions& options);

}  // namespace warpsmith::inspection
