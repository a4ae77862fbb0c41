#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include <nanobind/nanobind.h>

#include "warpsmith/runtime/kernel.hpp"

namespace warpsmith::python {

struct LaunchPlace {
  DeviceId device;
  void* stream;
};

struct Launched {
  LaunchPlace place;
  nanobind::object workspace;  ///< None if the kernel takes none.
};

Number number_of(nanobind::handle scalar);

/// `written` has a bit for each tensor that the kernel writes, the first lowest, and `fresh` for
/// each that was allocated for this call. If the kernel takes a workspace, that is made by
/// `new_workspace(first_tensor, bytes)`. The caller then calls `issue_warnings`.
Launched launch_objects(std::string_view key, const nanobind::tuple& tensors, std::uint64_t written,
                        std::uint64_t fresh, const nanobind::tuple& scalars,
                        std::optional<std::uintptr_t> stream, nanobind::handle new_workspace);

}  // namespace warpsmith::python
