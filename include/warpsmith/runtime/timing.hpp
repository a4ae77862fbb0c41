// Times and tunes any kernel on a GPU, by the method of docs/performance.md.
//
//   const TimingProblem problem = {.sizes = {{"M", 4096}, {"N", 4096}, {"K", 4096}}};
//   const Timing timing = time_kernel(stream, gemm, problem);
//
//   Tuning tuning;
//   tune(stream, gemm, problem).store_in(tuning, device.info());  // among a bundle's variants
//
// The stream must be one that can be captured, such as from `create_stream`. Each function throws
// `Unavailable` on the CPU device, whose times say nothing about a GPU's.
#pragma once

#include <cstddef>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "warpsmith/runtime/random_arguments.hpp"
#include "warpsmith/runtime/tuning.hpp"

namespace warpsmith {

/// Microseconds for one launch.
struct Timing {
  double rested = 0;     ///< After a pause: the figure to quote.
  double sustained = 0;  ///< With no pause, when the card may be at its power limit.
};

struct KernelTiming : Timing {
  std::string variant = {};  ///< The variant that was timed, or else the kernel's name.
};

/// Times a kernel on random inputs. It first runs it once, and throws a mismatch as
/// `RandomArguments::outputs_of` does.
KernelTiming time_kernel(const Stream& stream, const Kernel& kernel, const TimingProblem& problem,
                         const Tuning* tuning = nullptr);

/// The number of buffer sets of this size needed so that no launch hits in the last-level cache.
std::size_t count_buffer_sets(const DeviceInfo& device, double bytes_in_each);

/// Puts one launch on the stream, using the set of buffers with this index. It is called during
/// graph capture, so it must not allocate on the device or wait for it.
using SetLauncher = std::function<void(std::size_t set)>;

/// Times each of the launchers, in turns, on `sets` sets of buffers. Each is first called once
/// outside a capture, so that a library can initialize itself.
std::vector<Timing> time_launches(const Stream& stream, std::size_t sets,
                                  const std::vector<SetLauncher>& launchers);

double median(std::vector<double> values);

/// The default candidate is always tried, regardless of the limits.
struct TuningOptions {
  std::size_t candidates = std::numeric_limits<std::size_t>::max();
  double seconds = std::numeric_limits<double>::infinity();      ///< No later candidate is started.
  std::function<void(const std::string& config)> announce = {};  ///< Called before each one runs.
};

struct Trial {
  std::string config;
  /// Why the output was wrong. Then it was not timed.
  std::optional<std::string> mismatch = {};
  double microseconds = 0;
};

struct Tuned {
  TuningKey key;
  std::size_t choices = 0;         ///< How many there were to try.
  std::vector<Trial> trials = {};  ///< In the order of the choices, so the default is first.
  /// An index into `trials`, or nullopt if every result was wrong.
  std::optional<std::size_t> winner = {};

  /// Does nothing if there is no winner.
  void store_in(Tuning& tuning, const DeviceInfo& device) const;
};

/// Each times the candidates whose outputs agree with those of the default, which is the first, and
/// then times the best few again. A kernel's candidates are its variants that accept the problem.
Tuned tune(const Stream& stream, const Kernel& kernel, const TimingProblem& problem,
           const TuningOptions& options = {});
Tuned tune(const Stream& stream, const Choices& choices, const TimingProblem& problem,
           const TuningOptions& options = {});

struct Candidate {
  std::string config;
  /// Loads and verifies the candidate. It throws an `Error` of kind `mismatch` if that is wrong.
  std::function<SetLauncher()> prepare;
};

/// The same for candidates that bring their own buffers and their own verification.
Tuned tune(const Stream& stream, const TuningKey& key, std::size_t sets,
           const std::vector<Candidate>& candidates, const TuningOptions& options = {});

/// Picks the first entry, unless the fastest beats it by more than measurement noise. Another
/// choice may round differently, which is not worth risking for no gain.
std::size_t pick_winner(const std::vector<double>& microseconds);

/// Runs `verify`, and returns the reason if it throws a mismatch.
std::optional<std::string> find_mismatch(const std::function<void()>& verify);

}  // namespace warpsmith
