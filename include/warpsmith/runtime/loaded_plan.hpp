// A kernel that is ready to be timed.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "warpsmith/runtime/kernel.hpp"

namespace warpsmith {

/// A kernel on a device, with the workspace that it asks for. Copies share both.
class LoadedPlan {
 public:
  LoadedPlan(const Device& device, const Plan& plan);
  LoadedPlan(const Device& device, Kernel kernel, std::size_t workspace_bytes);

  const Kernel& kernel() const { return kernel_; }
  /// Makes every launch pass these scalars, in place of those that it is given.
  void fix_scalars(std::vector<Number> scalars);

  /// `tensors` excludes the workspace.
  void launch(const Stream& stream, std::vector<Tensor> tensors,
              std::span<const Number> scalars = {}) const;

 private:
  Kernel kernel_;
  Buffer workspace_;
  std::optional<std::vector<Number>> scalars_;
};

struct LoadedVariant {
  std::string name;
  LoadedPlan plan;
};

/// The variants that accept newly allocated tensors of these types, shapes and strides, beginning
/// with the one that a launch takes. A kernel without variants is its own only one. Throws, with
/// the reason for each, if there is none.
std::vector<LoadedVariant> load_variants(const Device& device, const Kernel& kernel,
                                         std::span<const Tensor> shapes,
                                         std::span<const Number> scalars,
                                         const Tuning* tuning = nullptr);

}  // namespace warpsmith
