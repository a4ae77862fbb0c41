// A kernel as CUDA sees it: its attributes, and how a launch of it is described.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "warpsmith/runtime/cpu_device.hpp"

namespace warpsmith::sanitize {

/// The values of CUfunction_attribute.
namespace function_attribute {
enum Number : std::uint8_t {
  max_threads,
  static_shared_bytes,
  constant_bytes,
  local_bytes,
  registers,
  ptx_architecture,
  binary_architecture,
  caches_global_loads,
  max_dynamic_shared_bytes,
  preferred_carveout,
  needs_cluster,
  cluster_width,
  cluster_height,
  cluster_depth,
  allows_large_cluster,
  cluster_scheduling,
  count,
};
}  // namespace function_attribute

/// The values of CUlaunchAttributeID that change what a launch does.
inline constexpr int cooperative_launch = 2;
inline constexpr int cluster_launch = 4;
inline constexpr int dependent_launch = 6;

/// CUlaunchAttribute and cudaLaunchAttribute.
struct LaunchAttribute {
  int id;
  alignas(8) std::array<unsigned, 16> value;
};

/// CUlaunchConfig.
struct DriverLaunch {
  Dim3 grid;
  Dim3 block;
  unsigned shared_bytes;
  void* stream;
  const LaunchAttribute* attributes = nullptr;
  unsigned attribute_count = 0;
};

/// A copy of each argument's bytes.
using LaunchArguments = std::vector<std::string>;
std::vector<ParameterBytes> parameters_of(const LaunchArguments& arguments);

class CudaFunction {
 public:
  /// `ptx_sm` is the architecture that its PTX was written for, such as 90.
  CudaFunction(Function function, Target target, KernelResources resources, int ptx_sm);

  const Function& function() const { return function_; }
  const EntryPoint& entry() const { return function_.entry_point(); }

  int attribute(int number) const;
  void set_attribute(int number, int value);
  /// Whether a launch may have this much dynamic shared memory.
  bool allows_shared_bytes(std::size_t bytes) const;

  /// Throws a `Misuse` for what the function's attributes forbid. The device checks the rest.
  LaunchConfig read_config(const DriverLaunch& launch) const;
  /// `pointers` and `extra` are cuLaunchKernel's two ways to pass arguments.
  LaunchArguments read_arguments(void** pointers, void** extra) const;

  /// Throws the `Misuse` of a launch that cannot start.
  [[noreturn]] void fail_launch(int code, const std::string& reason) const;

 private:
  Dim3 required_cluster() const;
  LaunchArguments unpack(void** extra) const;

  Function function_;
  Target target_;
  std::array<int, function_attribute::count> attributes_ = {};
};

}  // namespace warpsmith::sanitize
