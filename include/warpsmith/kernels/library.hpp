// The library's kernels, by name.
//
//   kernels::find_kernel(name).launch(stream, {x, y});
#pragma once

#include <span>
#include <string_view>

#include "warpsmith/runtime/preset.hpp"

namespace warpsmith::kernels {

/// Every kernel for which a header in this folder declares `KernelDescription describe_NAME();`, in
/// the order of their names.
std::span<const KernelDescription> library();

/// Throws if no kernel has this name. The message lists the known names.
const KernelDescription& find_kernel(std::string_view name);

/// The presets of all the library's kernels.
std::span<const PresetKernel> library_presets();

}  // namespace warpsmith::kernels
