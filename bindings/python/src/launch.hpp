#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include <nanobind/nanobind.h>

#include "warpsmith/runtime/tensor.hpp"

namespace warpsmith::python {

struct LaunchPlace {
  DeviceId device;
  void* stream;
};

/// `written` has a bit for each tensor that the kernel writes, the first lowest, and `fresh` for
/// each that was allocated for this call. The caller then calls `issue_warnings`.
LaunchPlace launch_objects(std::string_view key, const nanobind::tuple& tensors,
                           std::uint64_t written, std::uint64_t fresh,
                           const nanobind::tuple& scalars, std::optional<std::uintptr_t> stream);

}  // namespace warpsmith::python
