// How a row kernel spreads its rows over threads.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "warpsmith/kernels/row_problem.hpp"
#include "warpsmith/ptx/target.hpp"

namespace warpsmith::kernels::rows {

inline constexpr int warp_size = 32;
inline constexpr int widest_access = 16;
inline constexpr int most_block_threads = 512;
inline constexpr int most_cluster_blocks = 8;

/// How a row is divided into chunks.
enum class Coverage : std::uint8_t {
  resident,    ///< The row fits in one chunk. It is read once, and stays in registers.
  two_passes,  ///< The team reads the row twice. The first pass leaves it in L2.
  split,       ///< Each chunk goes to a block of its own. There is no reduction.
};

/// A team is the set of threads that share a row: part of a warp, a block or a cluster. A chunk is
/// the elements that the team covers with `accesses` accesses per thread. All thread and block
/// counts are powers of two.
///
/// Rows that do not start and end on 16-byte boundaries may be peeled. The vector accesses then
/// cover the row's body, which is aligned in the output. The head before it and the tail after it
/// have 16 to 31 bytes each, and the team's first threads handle one of their elements each.
struct Variant {
  Type dtype = bf16;
  int access_bytes = widest_access;
  int accesses = 1;
  int row_threads = 1;  ///< The team's threads in one block.
  int cluster_blocks = 1;
  Coverage coverage = Coverage::resident;
  bool is_peeled = false;
  bool dependent_launch = true;  ///< Ignored if the target does not support it.
  RowVector weight = {};
  RowVector bias = {};
  bool has_nested_rows = false;

  /// Teams of a warp or less share a block.
  int block_threads() const { return row_threads <= warp_size ? 4 * warp_size : row_threads; }
  int block_rows() const { return block_threads() / row_threads; }
  int blocks_at_128_registers() const { return most_block_threads / block_threads(); }
  int team_threads() const { return row_threads * cluster_blocks; }
  int access_elements() const { return access_bytes / size_of(dtype); }
  int chunk_elements() const { return team_threads() * accesses * access_elements(); }
  /// The required alignment, in bytes, of each tensor's address and row stride, and of the width.
  int alignment() const { return is_peeled ? size_of(dtype) : access_bytes; }
  /// The same for a tensor of another type.
  int alignment(Type other) const;
  Type type_of(const RowVector& vector) const { return vector.dtype.value_or(dtype); }
  /// Whether elements of this type take twice the registers of as many of the row's.
  bool is_wider(Type other) const { return size_of(other) > size_of(dtype); }
  /// The most vector accesses that a row of this width needs.
  std::int64_t row_accesses(std::int64_t width) const;
  /// The width of the widest row that fits in one chunk.
  int most_resident_width() const;
};

/// How many elements of a row a kernel's threads take.
struct Share {
  int usual;  ///< The limit before the team grows beyond 256 threads.
  int most;   ///< The limit once the team cannot grow. A thread then has 128 registers.
  int most_peeled_accesses = 16;  ///< ptxas cannot stage the loads of a peeled row.
  bool reduces = true;
  bool sums_over_rows = false;  ///< A thread then has the same columns in all its rows.
  /// If not 0, the row is divided into groups of this many columns, and one warp holds each group.
  int group_columns = 0;
  bool holds_two_rows = false;  ///< Whether two inputs stay in registers across the reduction.
};

/// The widest access that fits every row with no peeling.
int natural_access_bytes(const RowProblem& problem);

/// By default, alignment affects neither the team's block count nor whether it is wider than a
/// warp. `team_threads` must be a power of two, and is clamped to the largest possible team.
Variant choose_variant(const RowProblem& problem, Share share, Target target,
                       std::optional<int> team_threads = {});

/// A team is one wavefront or four.
Variant choose_gfx_variant(const RowProblem& problem);

/// "bf16.1x256x2x16B.resident": blocks, threads, accesses and their size. Then ".peeled",
/// ".serial",
/// ".nested", ".no_weight" and ".f32_bias" and the like where they apply.
std::string to_string(const Variant& variant);

}  // namespace warpsmith::kernels::rows
