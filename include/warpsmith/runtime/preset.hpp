// Makes calls of a described kernel from a type and a few sizes, without allocating tensors.
#pragma once

#include <string>
#include <vector>

#include "warpsmith/runtime/description.hpp"

namespace warpsmith {

/// A kernel with one of its presets, whose name and summary are filled in. The command line calls
/// this a kernel.
struct PresetKernel : KernelPreset {
  const KernelDescription* description;

  /// The packed tensors of the call, without a workspace. Their addresses are null.
  std::vector<Tensor> tensors(const KernelProblem& problem) const;
  /// Each scalar has its default, or else 1.
  std::vector<Number> scalars(const KernelProblem& problem) const;

  Plan plan(const DeviceInfo& device, const KernelProblem& problem) const;
  bool has_choices() const { return description->choices != nullptr; }
  /// Throws unless `has_choices()`.
  Choices choices(const DeviceInfo& device, const KernelProblem& problem) const;
};

/// The results point to `description`, which must outlive them.
std::vector<PresetKernel> presets_of(const KernelDescription& description);

}  // namespace warpsmith
