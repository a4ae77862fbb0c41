// Estimates a GEMM's run time on a Hopper or Blackwell GPU. `warpsmith tune` measures it instead.
#pragma once

#include <compare>

#include "gemm/variant.hpp"

namespace warpsmith::kernels::gemms {

/// A problem that TMA can address, with the properties of its epilogue that affect the cost.
struct Work {
  Work(const DeviceInfo& device, const GemmProblem& problem, const Epilogue& epilogue,
       Batching batching);

  friend auto operator<=>(const Work&, const Work&) = default;

  std::optional<ScaleLayout> scales_for(const GemmConfig& config) const;
  /// The M of one matrix, or of the average group.
  std::int64_t m_of_one() const;
  /// The sizes along a tile's rows and columns, which a swapped configuration exchanges.
  std::int64_t rows_for(const GemmConfig& config) const;
  std::int64_t columns_for(const GemmConfig& config) const;

  std::int64_t m;
  std::int64_t n;
  std::int64_t matrices;  ///< Batches or groups, and at least 1.
  Major a_major;
  Major b_major;
  bool dependent_launch;
  Batching batching;
  int multiprocessors;
  bool uses_tcgen05;
  bool is_gated;
  bool promotes;
  bool has_block_scales;
  int in_bytes;
  int out_bytes;
  std::int64_t layers;    ///< The number of 128-byte layers along K.
  bool has_skewed_lines;  ///< Whether the rows of a dense operand start within a layer.
  bool reads_matrix = false;
  int epilogue_instructions = 0;  ///< For each element.
};

double estimate_clocks(const GemmConfig& config, const Work& work);
double estimate_tcgen05_clocks(const GemmConfig& config, const Work& work);

}  // namespace warpsmith::kernels::gemms
