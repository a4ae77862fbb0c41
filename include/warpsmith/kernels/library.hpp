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

/// Throws, naming those that there are, if there is none.
const KernelDescription& find_kernel(std::string_view name);

/// The presets of them all.
std::span<const PresetKernel> library_presets();

}  // namespace warpsmith::kernels
