#pragma once

#include <mutex>
#include <string>
#include <unordered_map>

#include "warpsmith/runtime/description.hpp"

namespace warpsmith {

/// The plans that a `Tuning` has picked. Listing a problem's choices takes far longer than a
/// launch, so it is done once for each kind of call.
class TunedPlans {
 public:
  /// The plan for a call that has a tuning, of a kernel that has choices.
  static Plan pick(const KernelDescription& kernel, const DeviceInfo& device,
                   const KernelCall& call);

 private:
  std::mutex mutex_;
  std::unordered_map<std::string, Plan> plans_;
};

}  // namespace warpsmith
