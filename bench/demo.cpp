// Builds each library kernel, runs it on the best device that there is, and checks the result.
#include <cstdio>
#include <exception>
#include <string>

#include <fmt/core.h>

#include "report.hpp"

namespace {

using namespace warpsmith;

Device best_device() {
  std::string reason;
  try {
    Device gpu = Device::cuda();
    if (gpu.info().target == "sm_90a") {
      return gpu;
    }
    reason = fmt::format("the {} is {}", gpu.info().name, gpu.info().target);
  } catch (const Unavailable& error) {
    reason = error.diagnostic().message;
  }
  fmt::print("No Hopper GPU: {}.\n", reason);
  return Device::cpu();
}

int verify_small_problems(const Stream& stream) {
  for (const bench::LibraryKernel& kernel : bench::catalog()) {
    kernel.workload(stream, kernel.small)->verify();
    fmt::print("{} {} {}: verified against a float64 reference\n", kernel.name,
               to_string(kernel.small.dtype), bench::to_string(kernel.small.shape));
  }
  fmt::print("Speed is measured only on a GPU.\n");
  return 0;
}

int time_large_problems(const Stream& stream) {
  std::vector<bench::Result> results;
  bool is_right = true;
  for (const bench::LibraryKernel& kernel : bench::catalog()) {
    results.push_back(bench::measure(stream, kernel, kernel.large));
    is_right = is_right && !results.back().mismatch;
  }
  fmt::print("{}{}", bench::results_table(results),
             is_right ? "Each result was verified against a float64 reference.\n" : "");
  return is_right ? 0 : 1;
}

}  // namespace

int main() {
  try {
    const Device device = best_device();
    fmt::print("Device: {} ({})\n", to_string(device.info().id), device.info().name);
    const Stream stream = device.create_stream();
    const bool is_gpu = device.info().id.kind != DeviceKind::cpu;
    return is_gpu ? time_large_problems(stream) : verify_small_problems(stream);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return dynamic_cast<const Unavailable*>(&error) != nullptr ? 2 : 1;
  }
}
