#include "sanitize/driver/model/function.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include <fmt/core.h>

#include "sanitize/driver/model/attributes.hpp"
#include "sanitize/driver/model/errors.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::sanitize {
namespace {

using namespace function_attribute;

// Padding, cache policies, scheduling policies, priorities, memory domains and a preferred cluster
// size. A GPU is free to ignore each of them.
constexpr std::array launch_hints = {0, 1, 3, 5, 8, 9, 10, 11, 14, 16};

void apply(const LaunchAttribute& attribute, LaunchConfig& config) {
  const auto& value = attribute.value;
  if (attribute.id == cooperative_launch) {
    config.cooperative = value[0] != 0;
  } else if (attribute.id == cluster_launch) {
    config.cluster = {value[0], value[1], value[2]};
  } else if (attribute.id == dependent_launch) {
    config.dependent = value[0] != 0;
  } else if (!contains(launch_hints, attribute.id)) {
    fail_unsupported(fmt::format("launch attribute {}", attribute.id));
  }
}

}  // namespace

std::vector<ParameterBytes> parameters_of(const LaunchArguments& arguments) {
  std::vector<ParameterBytes> parameters;
  parameters.reserve(arguments.size());
  for (const std::string& bytes : arguments) {
    parameters.emplace_back(bytes.data(), bytes.size());
  }
  return parameters;
}

CudaFunction::CudaFunction(Function function, Target target, KernelResources resources, int ptx_sm)
    : function_(std::move(function)), target_(target) {
  const Dim3 block = entry().required_block.value_or(entry().largest_block.value_or(Dim3{1024}));
  const Dim3 cluster = entry().required_cluster.value_or(Dim3{0, 0, 0});
  attributes_[max_threads] = std::min<std::uint64_t>(block.volume(), 1024);
  attributes_[static_shared_bytes] = entry().static_shared_bytes;
  attributes_[constant_bytes] = resources.constant_bytes;
  attributes_[local_bytes] = resources.local_bytes;
  attributes_[registers] = resources.registers;
  attributes_[ptx_architecture] = ptx_sm;
  attributes_[binary_architecture] = target.sm();
  attributes_[max_dynamic_shared_bytes] =
      std::max(default_shared_bytes - attributes_[static_shared_bytes], 0);
  attributes_[preferred_carveout] = -1;
  attributes_[needs_cluster] = entry().required_cluster ? 1 : 0;
  attributes_[cluster_width] = cluster.x;
  attributes_[cluster_height] = cluster.y;
  attributes_[cluster_depth] = cluster.z;
}

int CudaFunction::attribute(int number) const {
  refuse_unless(number >= 0 && number < function_attribute::count);
  return attributes_.at(number);
}

void CudaFunction::set_attribute(int number, int value) {
  switch (number) {
    case max_dynamic_shared_bytes:
      refuse_unless(value >= 0 && std::int64_t{value} + entry().static_shared_bytes <=
                                      target_.limits().block_shared_bytes);
      break;
    case preferred_carveout:
      refuse_unless(value >= -1 && value <= 100);
      break;
    case cluster_width:
    case cluster_height:
    case cluster_depth:
      refuse_unless(!entry().required_cluster, error::not_permitted);
      refuse_unless(value >= 0);
      break;
    default:
      refuse_unless(number == allows_large_cluster || number == cluster_scheduling);
  }
  attributes_.at(number) = value;
}

bool CudaFunction::allows_shared_bytes(std::size_t bytes) const {
  return std::cmp_less_equal(bytes, attribute(max_dynamic_shared_bytes));
}

Dim3 CudaFunction::required_cluster() const {
  const auto size = [&](int number) {
    return static_cast<std::uint32_t>(std::max(attribute(number), 1));
  };
  return {size(cluster_width), size(cluster_height), size(cluster_depth)};
}

LaunchConfig CudaFunction::read_config(const DriverLaunch& launch) const {
  LaunchConfig config = {launch.grid, launch.block, required_cluster(), launch.shared_bytes};
  refuse_unless(launch.attributes != nullptr || launch.attribute_count == 0);
  for (const LaunchAttribute& given : std::span(launch.attributes, launch.attribute_count)) {
    apply(given, config);
  }
  if (!allows_shared_bytes(config.shared_bytes)) {
    fail_launch(error::invalid_value,
                fmt::format("it asks for {} bytes of dynamic shared memory, but its limit is {}; "
                            "cudaFuncAttributeMaxDynamicSharedMemorySize raises that, up to {}",
                            config.shared_bytes, attribute(max_dynamic_shared_bytes),
                            target_.limits().block_shared_bytes - entry().static_shared_bytes));
  }
  const TargetLimits& limits = target_.limits();
  const std::uint64_t blocks = config.cluster.volume();
  if (blocks > limits.cluster_blocks && blocks <= limits.large_cluster_blocks &&
      attribute(allows_large_cluster) == 0) {
    fail_launch(error::invalid_cluster,
                fmt::format("a cluster of {} blocks needs "
                            "cudaFuncAttributeNonPortableClusterSizeAllowed",
                            blocks));
  }
  return config;
}

LaunchArguments CudaFunction::read_arguments(void** pointers, void** extra) const {
  if (pointers != nullptr && extra != nullptr) {
    fail_launch(error::invalid_value, "it passes arguments both one by one and in a buffer");
  }
  if (extra != nullptr) {
    return unpack(extra);
  }
  LaunchArguments arguments;
  for (const EntryPoint::Parameter& parameter : entry().parameters) {
    const void* bytes = pointers == nullptr ? nullptr : pointers[arguments.size()];
    if (bytes == nullptr) {
      fail_launch(error::invalid_value,
                  fmt::format("the pointer to argument {} is null", arguments.size() + 1));
    }
    arguments.emplace_back(static_cast<const char*>(bytes), parameter.size);
  }
  return arguments;
}

// The list has pairs of a key and a value, and ends with null.
LaunchArguments CudaFunction::unpack(void** extra) const {
  constexpr std::uintptr_t buffer_key = 1;
  constexpr std::uintptr_t size_key = 2;
  const char* buffer = nullptr;
  std::size_t size = 0;
  for (; extra[0] != nullptr; extra += 2) {
    const auto key = std::bit_cast<std::uintptr_t>(extra[0]);
    if (key == buffer_key) {
      buffer = static_cast<const char*>(extra[1]);
    } else if (key == size_key && extra[1] != nullptr) {
      size = *static_cast<const std::size_t*>(extra[1]);
    } else {
      fail_launch(error::invalid_value, "its list of extra options is not valid");
    }
  }
  LaunchArguments arguments;
  for (const EntryPoint::Parameter& parameter : entry().parameters) {
    if (buffer == nullptr || parameter.offset + parameter.size > size) {
      fail_launch(error::invalid_value,
                  fmt::format("its buffer of {} bytes ends before argument {} does", size,
                              arguments.size() + 1));
    }
    arguments.emplace_back(buffer + parameter.offset, parameter.size);
  }
  return arguments;
}

void CudaFunction::fail_launch(int code, const std::string& reason) const {
  const std::string name = demangled(entry().name);
  throw Misuse(code, Diagnostic{.kind = FindingKind::launch,
                                .message = fmt::format("cannot launch '{}': {}", name, reason),
                                .kernel = name});
}

}  // namespace warpsmith::sanitize
