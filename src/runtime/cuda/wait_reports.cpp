#include "runtime/cuda/wait_reports.hpp"

#include <algorithm>
#include <mutex>
#include <optional>
#include <utility>

#include "runtime/cuda/cuda_context.hpp"
#include "warpsmith/support/cpu_options.hpp"

namespace warpsmith::cuda {
namespace {

struct LiveReports {
  std::mutex mutex;
  std::vector<const WaitReports*> all;
};

// This is never destroyed, because a static kernel may be unloaded after it would have been.
LiveReports& live_reports() {
  static LiveReports& instance = *new LiveReports;
  return instance;
}

}  // namespace

std::size_t WaitReports::bytes_for(const std::vector<BoundedWait>& waits) {
  std::size_t bytes = 0;
  for (const BoundedWait& wait : waits) {
    bytes += wait.report_bytes();
  }
  return bytes;
}

WaitReports::WaitReports(std::uintptr_t context, std::vector<BoundedWait> waits,
                         std::shared_ptr<void> memory)
    : context_(context), waits_(std::move(waits)), memory_(std::move(memory)) {
  auto* next = static_cast<std::byte*>(memory_.get());
  for (const BoundedWait& wait : waits_) {
    reports_.push_back(next);
    next = std::fill_n(next, wait.report_bytes(), std::byte{0});
  }
  const std::scoped_lock lock(live_reports().mutex);
  live_reports().all.push_back(this);
}

WaitReports::~WaitReports() {
  const std::scoped_lock lock(live_reports().mutex);
  std::erase(live_reports().all, this);
}

void WaitReports::throw_if_any() {
  const std::scoped_lock lock(live_reports().mutex);
  void* current = nullptr;
  if (live_reports().all.empty() || driver().cuCtxGetCurrent(&current) != success) {
    return;
  }
  std::vector<Diagnostic> findings;
  for (const WaitReports* module : live_reports().all) {
    if (module->context_ != reinterpret_cast<std::uintptr_t>(current)) {
      continue;
    }
    for (std::size_t i = 0; i < module->waits_.size(); ++i) {
      if (std::optional<Diagnostic> finding = module->waits_[i].finding(module->reports_[i])) {
        findings.push_back(*std::move(finding));
      }
    }
  }
  if (!findings.empty()) {
    throw KernelFault(std::move(findings));
  }
}

}  // namespace warpsmith::cuda
