#include "warpsmith/support/debug_options.hpp"

#include <algorithm>
#include <cstdint>

#include "support/debug_variables.hpp"
#include "support/host/environment.hpp"

namespace warpsmith {

DebugOptions DebugOptions::from_environment() {
  const std::uint64_t limit = std::min<std::uint64_t>(
      environment_number("WARPSMITH_WAIT_LIMIT_MS", 0), debug::longest_wait_limit.count());
  return {std::chrono::milliseconds(limit), environment_number("WARPSMITH_COUNT_CYCLES", 0) != 0};
}

}  // namespace warpsmith
