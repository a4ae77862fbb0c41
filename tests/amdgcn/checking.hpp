// Short ways to check AMDGCN, and to ask LLVM.
#pragma once

#include <string>

#include "harness/harness.hpp"
#include "harness/texts.hpp"
#include "warpsmith/amdgcn/check.hpp"

namespace warpsmith::test {

/// Each diagnostic on a line, as "line: message [kind]".
inline std::string findings(const std::string& text, const std::string& target = "gfx942") {
  std::string listed;
  for (const Diagnostic& one : amdgcn::check(text, "k.s", {target})) {
    listed += std::to_string(one.line) + ": " + one.message + " [" +
              std::string(to_string(one.kind)) + "]\n";
  }
  return listed;
}

/// The worst severity of the findings: "error", "warning" or "none".
std::string verdict_on(const std::string& text, const std::string& target = "gfx942");

/// A module whose kernel `k` takes a pointer, and has 1 KiB of LDS and all registers. `code` starts
/// at line 3.
std::string module_around(const std::string& code, std::string_view target);

/// llvm-mc, for a target that may have features, such as "gfx942:xnack-".
CommandResult run_llvm_mc(const std::string& text, const std::string& target,
                          const std::vector<std::string>& options);

/// Of a file that has `.amdgcn_target`.
std::string target_of(const std::string& text);
bool is_for_a_known_gpu(const std::string& text);

/// The test fails if llvm-mc refuses the text.
std::string object_of(const std::string& text, const std::string& target);

}  // namespace warpsmith::test
