#pragma once

#include <cstdlib>
#include <string>

namespace warpsmith {

/// ROCM_PATH, or else /opt/rocm.
inline std::string rocm_folder() {
  const char* chosen = std::getenv("ROCM_PATH");
  return chosen != nullptr && *chosen != '\0' ? chosen : "/opt/rocm";
}

}  // namespace warpsmith
