#pragma once

#include <vector>

#include "warpsmith/runtime/description.hpp"

namespace warpsmith {

/// What `KernelDescription::launch` does before it launches. A host can keep this, and use it for
/// any later call that differs only in its tensors' addresses, if they are aligned alike.
struct PreparedCall {
  Kernel kernel;
  /// Those of the call, in order, as the kernel sees them. A workspace that it lacks is left out.
  std::vector<Tensor> tensors;
  std::vector<Number> scalars;  ///< With the defaults filled in.
};

PreparedCall prepare(const KernelDescription& kernel, const Device& device, const KernelCall& call);

}  // namespace warpsmith
