// The devices and the user's kernels of this process. A kernel is known by a key, because a
// framework's graph can hold only text: a library kernel's name, or what `add_kernel` gave.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "warpsmith/runtime/bundle.hpp"

namespace warpsmith::python {

/// It is opened at its first use.
Device device_for(DeviceId id);

/// The key depends only on the bundle's content, so a graph that is cached on disk stays right.
std::string add_kernel(const Bundle& bundle, const std::string& entry);

/// A user's kernel is loaded on a device at its first launch there.
void launch(std::string_view key, DeviceId device, void* stream, std::span<const Tensor> tensors,
            std::span<const Number> scalars);

/// Frees everything, while the driver is still there.
void close_all();

}  // namespace warpsmith::python
