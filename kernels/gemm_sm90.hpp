// The Hopper GEMM's device code, and the sizes that its host side must agree on.
#pragma once

#include "warpsmith/ptx/builder.hpp"
#include "warpsmith/support/tensor_map.hpp"

namespace warpsmith::kernels::gemm_sm90 {

// A block computes one tile of C at a time, a slice of K at a time.
inline constexpr int tile_m = 128;
inline constexpr int tile_n = 256;
inline constexpr int slice_k = 64;

// The blocks of a cluster take tiles that lie one above the other, so they need the same rows of
// B. Each loads its share, and multicasts it to both.
inline constexpr int cluster_blocks = 2;
inline constexpr int b_share_rows = tile_n / cluster_blocks;

// One warpgroup loads, and two multiply.
inline constexpr int consumer_warpgroups = 2;
inline constexpr int block_threads = 128 * (1 + consumer_warpgroups);

// A warp stores its rows of a tile in parts of this size.
inline constexpr int part_rows = 16;
inline constexpr int part_columns = 64;

// A slice of K and a row of a part are both 128 bytes, which is one span of the swizzle.
inline constexpr Swizzle swizzle = Swizzle::bytes128;

/// Its parameters are the tensor maps of A, B and C, then M, N and K as u32.
void build(ptx::Builder& k);

}  // namespace warpsmith::kernels::gemm_sm90
