#pragma once

#include <span>
#include <vector>

#include "warpsmith/runtime/kernel.hpp"

namespace warpsmith::bench {

/// A plan's kernel on a device, with the workspace that it asks for. Copies share both.
class LoadedPlan {
 public:
  LoadedPlan(const Device& device, const Plan& plan);
  LoadedPlan(const Device& device, Kernel kernel, std::size_t workspace_bytes);

  /// `tensors` excludes the workspace.
  void launch(const Stream& stream, std::vector<Tensor> tensors,
              std::span<const Number> scalars = {}) const;

 private:
  Kernel kernel_;
  Buffer workspace_;
};

}  // namespace warpsmith::bench
