// The kinds of GEMM that the benchmark knows, and their inputs on the host.
#pragma once

#include "bench/method/catalog.hpp"
#include "bench/workloads/host_data.hpp"
#include "warpsmith/kernels/gemm.hpp"

namespace warpsmith::bench {

enum class GemmKind : std::uint8_t {
  plain,
  swiglu,
  fp8_fast,
  fp8_promoted,
  fp8_blockwise,
  grouped,
  tiled
};

/// The scale of both A and B in an 8-bit GEMM. Block scales are random, and at most this.
inline constexpr float fp8_scale = 0.5;
inline constexpr std::int64_t block_size = 128;

constexpr bool is_fp8(GemmKind kind) {
  return kind == GemmKind::fp8_fast || kind == GemmKind::fp8_promoted ||
         kind == GemmKind::fp8_blockwise;
}

/// Random A and B, both packed and K-major.
struct GemmInputs {
  /// The shape is M, N and K. A grouped GEMM has the group count first, and M is per group.
  GemmInputs(GemmKind kind, const Problem& posed);

  GemmKind kind;
  kernels::GemmProblem problem;  ///< Its M counts the rows of all groups.
  std::int64_t groups;
  std::int64_t columns;  ///< The width of C.
  Type out_dtype;
  HostArray a;
  HostArray b;
  std::int64_t blocks_in_row;  ///< It is 0 unless there are block scales.
  HostArray a_scales;
  HostArray b_scales;
};

}  // namespace warpsmith::bench
