#include "runtime/description/tuned_plans.hpp"

#include <bit>
#include <cstdint>

#include <fmt/core.h>

namespace warpsmith {
namespace {

constexpr std::size_t most_remembered_plans = 16384;
constexpr std::uintptr_t greatest_alignment = 256;

// The default variant stands for whatever else a plan depends on, such as a scalar.
std::string kind_of_call(const KernelDescription& kernel, const DeviceInfo& device,
                         const KernelCall& call, const Plan& untuned) {
  std::string kind = fmt::format("{}\n{}\n{}+{}\n{}", device.name, device.target, kernel.name,
                                 call.options, untuned.variant);
  for (const Tensor& tensor : call.tensors) {
    const auto address = reinterpret_cast<std::uintptr_t>(tensor.data);
    kind += fmt::format("\n{} {} {} {}", to_string(tensor.dtype), to_string(tensor.shape),
                        to_string(tensor.strides),
                        address == 0 ? -1 : std::countr_zero(address | greatest_alignment));
  }
  return kind;
}

}  // namespace

Plan TunedPlans::pick(const KernelDescription& kernel, const DeviceInfo& device,
                      const KernelCall& call) {
  Plan untuned = kernel.plan(device, call);
  TunedPlans* known = call.tuning->plans_.get();
  if (known == nullptr) {
    return untuned;
  }
  const std::string kind = kind_of_call(kernel, device, call, untuned);
  std::unique_lock lock(known->mutex_);
  if (const auto found = known->plans_.find(kind); found != known->plans_.end()) {
    return found->second;
  }
  lock.unlock();
  const Choices choices = kernel.choices(device, call);
  Plan plan = call.tuning->pick(device, choices).plan;
  if (!untuned.variant.empty()) {
    lock.lock();
    if (known->plans_.size() == most_remembered_plans) {
      known->plans_.clear();
    }
    known->plans_.emplace(kind, plan);
  }
  return plan;
}

}  // namespace warpsmith
