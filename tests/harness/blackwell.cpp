#include "harness/blackwell.hpp"

#include "warpsmith/ptx/blackwell.hpp"

namespace warpsmith::test {

Device blackwell_cpu(CpuOptions options) {
  options.target = "sm_100a";
  return strict_cpu(options);
}

std::string why_no_blackwell() {
  if (std::string reason = why_no_gpu(); !reason.empty()) {
    return reason;
  }
  const std::string target = Device::cuda().info().target;
  return ptx::has_tcgen05(Target(target)) ? "" : "the GPU is " + target + ", which has no tcgen05";
}

std::string why_no_hopper_or_blackwell() {
  return why_no_blackwell().empty() ? "" : why_no_hopper();
}

}  // namespace warpsmith::test
