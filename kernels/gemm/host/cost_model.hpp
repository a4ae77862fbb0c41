// Estimates how long an H100 takes over a GEMM. `warpsmith tune` measures it instead.
#pragma once

#include <compare>

#include "gemm/variant.hpp"

namespace warpsmith::kernels::gemms {

/// A problem that TMA can address, with what matters of its epilogue.
struct Work {
  Work(const DeviceInfo& device, const GemmProblem& problem, const Epilogue& epilogue,
       Batching batching);

  friend auto operator<=>(const Work&, const Work&) = default;

  std::int64_t m;
  std::int64_t n;
  std::int64_t matrices;  ///< Batches or groups, and at least 1.
  Major a_major;
  Major b_major;
  bool dependent_launch;
  Batching batching;
  int multiprocessors;
  bool is_gated;
  bool promotes;
  int out_bytes;
  std::int64_t layers;  ///< Of 128 bytes along K.
  bool reads_matrix = false;
  int epilogue_instructions = 0;  ///< For each element.
};

struct Estimate {
  double clocks;
  /// The share of the card that does useful work. The rest is lost to multiprocessors without a
  /// tile, to the parts of tiles outside the matrix, and to epilogues that nothing overlaps.
  double use_of_card;
  /// Whether the tensor cores need more than L2 can send to one multiprocessor, and for that reason
  /// set the time.
  bool is_starved;
};

Estimate estimate(const GemmConfig& config, const Work& work);

}  // namespace warpsmith::kernels::gemms
