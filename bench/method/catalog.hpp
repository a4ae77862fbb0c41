// The library's kernels, each with what verifies it and the problems that it is timed on.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "warpsmith/runtime/preset.hpp"
#include "warpsmith/runtime/timing.hpp"

namespace warpsmith::bench {

using Shape = std::vector<std::int64_t>;
using Problem = KernelProblem;

/// "4096x4096".
std::string to_string(const Shape& shape);

/// Puts one launch on the workload's stream, and owns the buffers that it uses.
using Launcher = std::function<void()>;

struct Contenders {
  Launcher ours;
  Launcher baseline;  ///< Null if there is none, or only bench/against_pytorch.py has one.
};

/// One problem of one kernel. Its random inputs and its reference are made once, and serve every
/// variant that is tried.
class Workload {
 public:
  virtual ~Workload() = default;

  /// Selects the plan that later calls verify and launch.
  void use(const LoadedPlan& plan) { chosen_ = plan; }

  /// Runs the kernel once, and throws unless its output matches a float64 reference.
  virtual void verify() = 0;

  /// Each call makes a new set of buffers, which the two launchers share.
  virtual Contenders new_buffer_set() = 0;

  /// The bytes that one launch must move, and its arithmetic if that is what bounds it.
  virtual double bytes() const = 0;
  virtual double flops() const = 0;

  /// Empty unless this machine lacks the baseline that the workload would launch.
  virtual std::string why_no_baseline() const { return ""; }

 protected:
  const std::optional<LoadedPlan>& chosen() const { return chosen_; }

 private:
  std::optional<LoadedPlan> chosen_;
};

/// As many sets as timing needs. They launch the plan that the workload uses at the time.
std::vector<Contenders> buffer_sets(const DeviceInfo& device, Workload& workload);

/// Problems that are measured beside a kernel's suite, and have a mean of their own.
struct ProblemSet {
  std::string_view name;
  std::vector<Problem> problems;
};

inline constexpr std::string_view no_baseline = "none";
inline constexpr std::string_view copy_baseline = "device copy";
inline constexpr std::string_view suite_name = "suite";

using NewWorkload =
    std::function<std::unique_ptr<Workload>(const Stream&, const PresetKernel&, const Problem&)>;

/// What a benchmark needs beside the kernel's description. For the preset NAME, a file in
/// bench/references defines `Reference reference_for_NAME()`.
struct Reference {
  NewWorkload new_workload;
  Problem small;                    ///< Ragged, and quick on the CPU device.
  std::vector<Problem> suite = {};  ///< By default the preset's large problem.
  std::vector<ProblemSet> beside_suite = {};
  std::string_view baseline = no_baseline;
  /// Whether this kernel represents its family. If so, it comes first in the catalog, and the demo
  /// tunes it.
  bool leads = false;
};

// NOLINTNEXTLINE(misc-multiple-inheritance): both bases are plain data, with no name in common.
struct Benchmark : PresetKernel, Reference {
  /// It launches the default plan.
  std::unique_ptr<Workload> workload(const Stream& stream, const Problem& problem) const;
};

/// The kernel's name, the type and the shape, separated by spaces. A launch case has no shape, and
/// its type means nothing.
std::string to_string(const Benchmark& kernel, const Problem& problem);

/// The name of the set beside the suite that has this shape, or else `suite_name`.
std::string_view set_of(const Benchmark& kernel, const Shape& shape);

/// Returns 1 if there is nothing to tune.
std::size_t count_choices(const DeviceInfo& device, const Benchmark& kernel,
                          const Problem& problem);

/// Returns why this device cannot run a problem that an H100 can, or nullopt if it can. Throws if
/// the problem itself is invalid.
std::optional<std::string> why_not_on(const DeviceInfo& device, const Benchmark& kernel,
                                      const Problem& problem);

/// Each preset of the library that has a reference.
std::span<const Benchmark> catalog();

/// Throws if there is none of that name.
const Benchmark& find_benchmark(std::string_view name);

}  // namespace warpsmith::bench
