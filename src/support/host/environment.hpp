// Settings from environment variables.
#pragma once

#include <cstdint>
#include <string>

namespace warpsmith {

/// Empty if the variable is not set.
std::string environment_text(const char* name);
/// Returns `otherwise` if the variable is empty or not set. Throws unless it is a whole number.
std::uint64_t environment_number(const char* name, std::uint64_t otherwise);

}  // namespace warpsmith
