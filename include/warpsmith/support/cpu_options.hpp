// The options of the CPU device, and the exception that it throws for a faulty kernel.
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

/// Both fields are flat indices, in which x varies fastest.
struct TracedThread {
  std::uint64_t block = 0;
  std::uint32_t thread = 0;
};

/// What `CpuOptions::stats` counts.
struct LaunchCounts {
  std::uint64_t instructions = 0;     ///< One for each time that a warp runs an instruction.
  std::uint64_t lanes = 0;            ///< The active lanes, summed over those instructions.
  std::uint64_t shared_requests = 0;  ///< The instructions that accessed shared memory.
  std::uint64_t bank_conflicts = 0;   ///< The extra passes that bank conflicts caused.
  std::uint64_t global_requests = 0;  ///< The instructions that accessed global memory.
  std::uint64_t sectors = 0;          ///< The 32-byte sectors that global requests touched.
};

/// How far a launch has come.
struct LaunchProgress {
  std::string_view kernel;
  std::uint64_t blocks = 0;
  std::uint64_t finished_blocks = 0;
  std::uint64_t instructions = 0;  ///< One for each time that a warp has run an instruction.
  double seconds = 0;
};

struct CpuOptions {
  /// The default is small, so that each block of a persistent kernel processes several tiles even
  /// in a small problem.
  int multiprocessors = 4;
  /// How many warp instructions one cluster may execute before it is reported as an endless loop.
  std::uint64_t instruction_budget = 200'000'000;
  /// Seed 0 runs warps in order. Any other seed gives a different, but reproducible, schedule.
  std::uint64_t seed = 0;
  /// Whether matrix products truncate as an H100's tensor cores do, or round the exact sum.
  bool tensor_core_rounding = false;
  /// After each launch, prints instruction counts, bank conflicts and sectors by source line.
  bool stats = false;
  /// Prints each instruction that this thread runs, with its registers.
  std::optional<TracedThread> trace = {};
  /// Receives the output of `stats`, `trace` and a kernel's `printf`. The default is standard
  /// output.
  std::function<void(std::string_view)> print = {};
  /// The GPU, such as "sm_80" or "gfx942", whose limits apply and for which library kernels are
  /// planned. The device runs both PTX and AMDGCN, whatever the target.
  std::string target = "sm_90a";
  /// If this is set along with `stats`, it receives each launch's totals and no table is printed.
  std::function<void(const LaunchCounts&)> counted = {};
  /// The host threads that run a launch. 0 means one for each core, up to 16. The results and the
  /// findings do not depend on it.
  unsigned threads = 0;
  /// Called every `progress_seconds` during a launch. It must not use the device.
  std::function<void(const LaunchProgress&)> progress = {};
  double progress_seconds = 5;
};

/// `diagnostic()` is the first finding, and `what()` has them all.
class KernelFault : public Error {
 public:
  explicit KernelFault(std::vector<Diagnostic> findings);

  const std::vector<Diagnostic>& findings() const { return report_->findings; }
  /// The category is always `fault`, whatever the kinds of the findings, because the kernel did
  /// run.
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
