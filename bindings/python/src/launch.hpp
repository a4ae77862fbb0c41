#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include <nanobind/nanobind.h>

#include "registry.hpp"
#include "tensors.hpp"
#include "warpsmith/runtime/arguments.hpp"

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

/// Bit i of `written` is set if the kernel writes tensor i, and bit i of `fresh` if that tensor was
/// allocated for this call. Any workspace is allocated with `new_workspace(first_tensor, bytes)`.
/// The caller must call `issue_warnings` afterwards.
Launched launch_objects(std::string_view key, const nanobind::tuple& tensors, std::uint64_t written,
                        std::uint64_t fresh, const nanobind::tuple& scalars,
                        std::optional<std::uintptr_t> stream, nanobind::handle new_workspace);

/// The same, for tensors that have been viewed already. `first` is the first of them.
Launched launch_views(const Callee& callee, Views& views, KernelArguments& arguments,
                      std::uint64_t fresh, nanobind::handle first, nanobind::handle new_workspace);

}  // namespace warpsmith::python
