#include "warpsmith/runtime/loaded_plan.hpp"

#include <cstdint>
#include <utility>

#include "runtime/timing/extent.hpp"

namespace warpsmith {
namespace {

Tensor bytes_of(const Buffer& buffer) {
  return buffer.tensor(u8, {static_cast<std::int64_t>(buffer.size())});
}

}  // namespace

LoadedPlan::LoadedPlan(const Device& device, const Plan& plan)
    : LoadedPlan(device, device.load(plan), plan.workspace_bytes) {}

LoadedPlan::LoadedPlan(const Device& device, Kernel kernel, std::size_t workspace_bytes)
    : kernel_(std::move(kernel)), workspace_(device.allocate(workspace_bytes)) {
  // A workspace may hold anything, and fresh memory is often zeros, which would hide a fault.
  workspace_.fill(std::byte{0xFF});
}

void LoadedPlan::fix_scalars(std::vector<Number> scalars) {
  scalars_ = std::move(scalars);
}

void LoadedPlan::launch(const Stream& stream, std::vector<Tensor> tensors,
                        std::span<const Number> scalars) const {
  if (workspace_.size() > 0) {
    tensors.push_back(bytes_of(workspace_));
  }
  kernel_.launch(stream, tensors, scalars_ ? std::span(*scalars_) : scalars);
}

std::vector<LoadedVariant> load_variants(const Device& device, const Kernel& kernel,
                                         std::span<const Tensor> shapes,
                                         std::span<const Number> scalars, const Tuning* tuning) {
  const std::size_t workspace = kernel.workspace_bytes(shapes, scalars);
  std::vector<Tensor> tensors;
  for (const Tensor& shape : shapes) {
    const Buffer memory = device.allocate(extent_of(shape) * size_of(shape.dtype));
    tensors.push_back(placed(shape, bytes_of(memory)));
  }
  if (workspace > 0) {
    tensors.push_back(bytes_of(device.allocate(workspace)));
  }
  std::vector<LoadedVariant> variants;
  for (const std::string& name : kernel.variants_for(tensors, scalars, tuning)) {
    variants.push_back({name, {device, kernel.only(name), workspace}});
  }
  if (variants.empty()) {
    variants.push_back({kernel.name(), {device, kernel, workspace}});
  }
  return variants;
}

}  // namespace warpsmith
