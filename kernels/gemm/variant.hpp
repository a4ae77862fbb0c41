// All that is fixed when a GEMM's code is built.
//
// The code multiplies a left operand, which gives a tile its rows, by a right one, which gives it
// its columns. They are A and B, or if the configuration is swapped, B and A.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gemm/host/config.hpp"
#include "gemm/host/scale_layout.hpp"
#include "warpsmith/ptx/builder.hpp"
#include "warpsmith/tile/schedule.hpp"

namespace warpsmith::kernels::gemms {

using tile::Corner;

// In shared memory, a row of either operand is one span of the swizzle: a layer of K, or in an
// MN-major operand, a panel of 64 lines.
inline constexpr Swizzle swizzle = Swizzle::bytes128;
inline constexpr int row_bytes = 128;
inline constexpr int panel_lines = 64;
inline constexpr int panel_bytes = panel_lines * row_bytes;

// A warp holds this many rows of an accumulator, and a warpgroup four times as many.
inline constexpr int warp_rows = 16;

// TMA addresses memory, and cp.async copies it, in units of this many bytes.
inline constexpr int unit_bytes = 16;

enum class Batching : std::uint8_t { none, batches, groups };
enum class Load : std::uint8_t { tma, units, elements };
enum class Store : std::uint8_t { tma, pairs, elements };

struct Operand {
  std::string name;
  std::string lines;  ///< The name of the symbol for the line count: "M" or "N".
  Major major;
  bool has_batch;
};

struct Variant {
  Type dtype;
  Type out_dtype;
  Major a_major;
  Major b_major;
  Batching batching;
  bool promotes;
  Load load;  ///< `tma` selects the wgmma or tcgen05 kernel, and the others the mma or MFMA kernel.
  Store store;
  GemmConfig config;
  Epilogue epilogue;
  std::optional<ScaleLayout> scales = {};  ///< Set if the operands have block scales.

  Operand left() const;
  Operand right() const;
  bool is_gated() const;
  int layer_k() const { return row_bytes / size_of(dtype); }
  int slice_k() const { return layers_in_stage(config) * layer_k(); }
  int cluster_blocks() const { return gemms::cluster_blocks(config); }
  /// This can be true even with a TMA store: for the last rows of a group, for a split tile, or for
  /// the columns after the last whole part.
  bool stores_from_registers() const;
  /// A gate halves a tile.
  int out_tile_columns() const { return is_gated() ? config.tile_n / 2 : config.tile_n; }

  /// The first columns of a tile, which go through TMA in whole parts.
  int columns_by_tma() const;

  /// Host-side expressions for the width of C, and for the output's sizes after any swap.
  Expr c_columns() const;
  Expr out_rows() const;
  Expr out_columns() const;

  /// Runs the user's epilogue steps, because their emitted code is part of the name.
  std::string name(std::string_view target) const;
};

bool has_gate(const Epilogue& epilogue);
Type out_dtype_of(const GemmProblem& problem);

/// The symbol for a tensor's stride along "M", "N", "K" or "B", the batch.
Expr stride_of(std::string_view tensor, std::string_view dimension);

/// The coordinates of an element in a matrix, or in the corner's matrix of a batch.
tile::Coordinates in_batch(bool has_batch, const Corner& corner, const Expr& row,
                           const Expr& column);

/// The schedule of each PTX kernel. It sets the grid.
tile::TileSchedule schedule_of(tile::Builder& k, const Variant& variant);

void build_wgmma_kernel(ptx::Builder& raw, const Variant& variant);
void build_tcgen05_kernel(ptx::Builder& raw, const Variant& variant);
void build_mma_kernel(ptx::Builder& raw, const Variant& variant);

Program build_mfma_program(const Variant& variant, const std::string& target);

/// The grouped GEMM, and then a launch that clears the rows of c that are in no group.
Plan with_unused_rows_cleared(Plan grouped, const DeviceInfo& device, Type dtype);

/// The problem that a grouped GEMM's tensors pose.
GemmProblem grouped_problem(const Tensor& a, const Tensor& b, const Tensor& c);

/// The tensors, their rules and the cluster. A caller passes the tensors in an order that does not
/// depend on the variant, so they come first, and the kernel's parameters then refer to them.
Signature signature_of(const Variant& variant);

/// The number of stages that fit in the wgmma kernel's shared memory.
int stage_count(const GemmConfig& config, bool stores_by_tma,
                const std::optional<ScaleLayout>& scales);

bool is_candidate(const DeviceInfo& device, const GemmProblem& problem, const Epilogue& epilogue,
                  const GemmConfig& config);

std::optional<GemmConfig> tuned_config(const Tuning& tuning, const DeviceInfo& device,
                                       const GemmProblem& problem, const Epilogue& epilogue);

}  // namespace warpsmith::kernels::gemms
