// The one device of this process, and the error that a failed kernel leaves in it.
#pragma once

#include "sanitize/driver/model/errors.hpp"
#include "sanitize/report/kernel_filter.hpp"
#include "sanitize/report/reporter.hpp"
#include "warpsmith/runtime/cpu_device.hpp"

namespace warpsmith::sanitize {

const Settings& settings();

struct Session {
  Session();

  CpuDevice cpu;
  Target target;
  KernelFilter filter;
  /// As on a GPU, only the end of the process clears it.
  Result lasting_error = error::none;
};

Session& session();

/// Reports the work's findings. Work that the device refused fails the call. A kernel that was
/// stopped fails the later calls instead, since a GPU's launch returns before the kernel runs.
void conclude(const WorkReport& work);

}  // namespace warpsmith::sanitize
