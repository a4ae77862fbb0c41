#include "bench/method/loaded_plan.hpp"

#include <utility>

namespace warpsmith::bench {

LoadedPlan::LoadedPlan(const Device& device, const Plan& plan)
    : LoadedPlan(device, device.load(plan), plan.workspace_bytes) {}

LoadedPlan::LoadedPlan(const Device& device, Kernel kernel, std::size_t workspace_bytes)
    : kernel_(std::move(kernel)), workspace_(device.allocate(workspace_bytes)) {
  // A workspace may hold anything, and fresh memory is often zeros, which would hide a fault.
  workspace_.fill(std::byte{0xFF});
}

void LoadedPlan::launch(const Stream& stream, std::vector<Tensor> tensors,
                        std::span<const Number> scalars) const {
  if (workspace_.size() > 0) {
    tensors.push_back(workspace_.tensor(u8, {static_cast<std::int64_t>(workspace_.size())}));
  }
  kernel_.launch(stream, tensors, scalars);
}

}  // namespace warpsmith::bench
