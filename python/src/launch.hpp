#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include <nanobind/nanobind.h>

namespace warpsmith::python {

/// `written` has a bit for each tensor that the kernel writes, the first lowest.
void launch_objects(std::string_view key, const nanobind::tuple& tensors, std::uint64_t written,
                    const nanobind::tuple& scalars, std::optional<std::uintptr_t> stream);

}  // namespace warpsmith::python
