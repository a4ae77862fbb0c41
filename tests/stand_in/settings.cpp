#include "stand_in/settings.hpp"

#include <cstdlib>

#include "runtime/cuda/cuda_target.hpp"
#include "stand_in/stand_in.hpp"

namespace stand_in {

std::string setting(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

int compute_capability() {
  const std::string gpu = setting("STAND_IN_GPU");
  require(gpu.empty() || gpu.starts_with("sm_"), "STAND_IN_GPU is a name such as sm_80");
  return gpu.empty() ? 90 : std::stoi(gpu.substr(3));
}

warpsmith::Target posed_target() {
  return warpsmith::Target(warpsmith::cuda::target_for(compute_capability()));
}

int cuda_version() {
  const std::string version = setting("STAND_IN_CUDA_VERSION");
  return version.empty() ? 13000 : std::stoi(version);
}

// CUDA 12.x brought PTX 8.x and 13.x brought 9.x, except that 12.6 brought none.
int newest_ptx_version() {
  const int major = cuda_version() / 1000;
  const int minor = cuda_version() % 1000 / 10;
  return 10 * (major - 4) + (major == 12 && minor >= 6 ? minor - 1 : minor);
}

bool drops_launches() {
  return std::getenv("STAND_IN_DROPS_LAUNCHES") != nullptr;
}

}  // namespace stand_in
