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

/// What becomes of a row that is wider than one chunk.
enum class Coverage : std::uint8_t {
  resident,    ///< There is none: the row is read once, and stays in registers.
  two_passes,  ///< The team walks it twice, and the first pass leaves it in L2 for the second.
  split,       ///< Each chunk goes to a block of its own. There is no reduction.
};

/// A team is the threads that share a row: part of a warp, a block or a cluster. A chunk is what
/// they cover with `accesses` each. All the counts of threads and blocks are powers of two.
///
/// If rows do not start and end at multiples of 16 bytes, they may be peeled. The accesses then
/// cover a row's body, which starts at such an address in the output. The head before it and the
/// tail after it have 16 to 31 bytes each, and the team's first threads take an element each.
struct Variant {
  Type dtype = bf16;
  int access_bytes = widest_access;
  int accesses = 1;
  int row_threads = 1;  ///< The team's threads in one block.
  int cluster_blocks = 1;
  Coverage coverage = Coverage::resident;
  bool is_peeled = false;
  bool dependent_launch = true;  ///< Where the target has it.

  /// Teams of a warp or less share a block.
  int block_threads() const { return row_threads <= warp_size ? 4 * warp_size : row_threads; }
  int block_rows() const { return block_threads() / row_threads; }
  int blocks_at_128_registers() const { return most_block_threads / block_threads(); }
  int team_threads() const { return row_threads * cluster_blocks; }
  int access_elements() const { return access_bytes / size_of(dtype); }
  int chunk_elements() const { return team_threads() * accesses * access_elements(); }
  /// Of each tensor's address and row stride, and of the width, in bytes.
  int alignment() const { return is_peeled ? size_of(dtype) : access_bytes; }
  /// The most that any row of this width leaves to the team's accesses.
  std::int64_t row_accesses(std::int64_t width) const;
  /// Of a row that fits in one chunk.
  int most_resident_width() const;
};

/// How many elements of a row a kernel's threads take.
struct Share {
  int usual;  ///< Before the team grows beyond 256 threads.
  int most;   ///< When the team can grow no more. A thread then has 128 registers.
  int most_peeled_accesses = 16;  ///< ptxas cannot stage the loads of a peeled row.
  bool reduces = true;
  bool sums_over_rows = false;  ///< A thread then has the same columns in all its rows.
};

/// The widest access that fits every row with no peeling.
int natural_access_bytes(const RowProblem& problem);

/// By default, the team's blocks, and whether it is wider than a warp, do not depend on the
/// alignment. `team_threads` is a power of two, which is cut to the most that a team can have.
Variant choose_variant(const RowProblem& problem, Share share, Target target,
                       std::optional<int> team_threads = {});

/// A team is one wavefront or four.
Variant choose_gfx_variant(const RowProblem& problem);

/// "bf16.1x256x2x16B.resident": blocks, threads, accesses and their size. Then ".peeled" and
/// ".serial" where they apply.
std::string to_string(const Variant& variant);

}  // namespace warpsmith::kernels::rows
