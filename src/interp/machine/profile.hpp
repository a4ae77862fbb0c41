// Implements the `stats` and `trace` options.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "interp/machine/program.hpp"
#include "interp/memory/access.hpp"
#include "warpsmith/support/cpu_options.hpp"

namespace warpsmith::interp {

class Profile {
 public:
  explicit Profile(std::size_t steps) : counts_(steps) {}

  /// The accesses since the last step make up one warp's request.
  void add_access(const Access& access);
  void end_step(std::uint32_t step, std::uint64_t lanes);

  /// Formats a row for each source line, or for each assembly line if there is no `.loc`.
  std::string table(const Program& program, std::size_t shadow_bytes) const;

  LaunchCounts total() const;

 private:
  std::vector<LaunchCounts> counts_;
  std::vector<Access> shared_;
  std::vector<std::uint64_t> sectors_;
};

/// Runs a step's action, and counts or prints it as the options say.
void run_observed(Execution& execution);

}  // namespace warpsmith::interp
