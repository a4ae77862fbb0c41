// The reports that a module's bounded waits write before they trap. A trap makes the context's
// device memory unreadable and may lose printf's output, so they lie in mapped host memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "runtime/modules/bounded_waits.hpp"

namespace warpsmith::cuda {

/// While this object lives, `throw_if_any` looks at its reports.
class WaitReports {
 public:
  static std::size_t bytes_for(const std::vector<BoundedWait>& waits);

  /// `memory` is mapped host memory of that size.
  WaitReports(std::uintptr_t context, std::vector<BoundedWait> waits, std::shared_ptr<void> memory);
  WaitReports(const WaitReports&) = delete;
  WaitReports& operator=(const WaitReports&) = delete;
  ~WaitReports();

  std::byte* report_of(std::size_t wait) const { return reports_.at(wait); }

  /// Throws a `KernelFault` with a finding for each wait that has given up in the thread's current
  /// context, if there is one.
  static void throw_if_any();

 private:
  std::uintptr_t context_;
  std::vector<BoundedWait> waits_;
  std::shared_ptr<void> memory_;
  std::vector<std::byte*> reports_;
};

}  // namespace warpsmith::cuda
