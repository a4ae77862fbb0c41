// How the CPU device runs kernels, and what it throws for a faulty one.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "warpsmith/support/error.hpp"

namespace warpsmith {

/// Each is a flat index, x fastest.
struct TracedThread {
  std::uint64_t block = 0;
  std::uint32_t thread = 0;
};

/// What `CpuOptions::stats` counts.
struct LaunchCounts {
  std::uint64_t instructions = 0;     ///< One for each time that a warp runs an instruction.
  std::uint64_t lanes = 0;            ///< The threads that took part in those.
  std::uint64_t shared_requests = 0;  ///< The instructions that accessed shared memory.
  std::uint64_t bank_conflicts = 0;   ///< The extra passes that they needed.
  std::uint64_t global_requests = 0;  ///< The instructions that accessed global memory.
  std::uint64_t sectors = 0;          ///< The 32-byte sectors that they touched.
};

struct CpuOptions {
  /// Few, so that a persistent kernel meets several tiles even in a small problem.
  int multiprocessors = 4;
  /// The instructions that a cluster's warps may run before it counts as a runaway loop.
  std::uint64_t instruction_budget = 200'000'000;
  /// 0 runs warps in order. Any other seed gives a schedule of its own, the same on every run.
  std::uint64_t seed = 0;
  /// Whether matrix products truncate as an H100's tensor cores do, or round the exact sum.
  bool tensor_core_rounding = false;
  /// After each launch, prints instruction counts, bank conflicts and sectors by source line.
  bool stats = false;
  /// Prints each instruction that this thread runs, with its registers.
  std::optional<TracedThread> trace = {};
  /// Takes those two, and a kernel's `printf`. By default they go to standard output.
  std::function<void(std::string_view)> print = {};
  /// The GPU that plans are made for and whose limits apply, such as "sm_80" or "gfx942".
  /// Whichever it is, the device runs both PTX and AMDGCN.
  std::string target = "sm_90a";
  /// With `stats`, takes each launch's totals, and the table is not printed.
  std::function<void(const LaunchCounts&)> counted = {};
};

/// `diagnostic()` is the first finding, and `what()` has them all.
class KernelFault : public Error {
 public:
  explicit KernelFault(std::vector<Diagnostic> findings);

  const std::vector<Diagnostic>& findings() const { return report_->findings; }
  /// Whatever the kinds of its findings, the kernel ran and the device stopped it.
  Category category() const override { return Category::fault; }
  const char* what() const noexcept override { return report_->text.c_str(); }

 private:
  struct Report {
    std::vector<Diagnostic> findings;
    std::string text;
  };

  std::shared_ptr<const Report> report_;
};

}  // namespace warpsmith
