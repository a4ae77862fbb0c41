// The options of `warpsmith sanitize`, which reach each process of the program in its environment.
#pragma once

#include <string>
#include <vector>

#include "warpsmith/support/cpu_options.hpp"
#include "warpsmith/support/finding_rules.hpp"

namespace warpsmith::sanitize {

inline constexpr const char* settings_variable = "WARPSMITH_SANITIZE";

struct Settings {
  /// Only `target`, `seed`, `instruction_budget` and `threads` pass between processes.
  CpuOptions cpu = {};
  std::string kernel_pattern = {};  ///< For a `KernelFilter`.
  std::vector<std::string> allowed = {};
  std::vector<std::string> denied = {};
  std::string log_path = {};  ///< Empty in a process that the command did not start.

  /// Gives the defaults if the variable is not set. Throws if it is damaged.
  static Settings from_environment();
  /// The value of `settings_variable`.
  std::string encoded() const;

  FindingRules rules() const { return {allowed, denied}; }
};

}  // namespace warpsmith::sanitize
