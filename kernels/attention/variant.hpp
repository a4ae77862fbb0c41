// The sizes that attention's device code and its host side must agree on.
#pragma once

#include "warpsmith/support/tensor_map.hpp"

namespace warpsmith::kernels::attention_sm90 {

inline constexpr int element_bytes = 2;

// A matrix lies in shared memory as panels, each of whose rows is one span of the swizzle.
inline constexpr Swizzle swizzle = Swizzle::bytes128;
inline constexpr int panel_row_bytes = 128;
inline constexpr int panel_columns = panel_row_bytes / element_bytes;

// A tile is some queries of one head. It meets the keys and the values a chunk at a time.
inline constexpr int warp_queries = 16;
inline constexpr int warpgroup_queries = 4 * warp_queries;
inline constexpr int chunk_keys = 128;

struct Variant {
  Type dtype;
  int head_size;
  bool is_causal;
  /// Warpgroups that compute, 2 or 3. A causal tile must be square, so that only one of its chunks
  /// needs a mask, and so has 2.
  int consumers;

  int panels() const { return head_size / panel_columns; }
  int tile_queries() const { return consumers * warpgroup_queries; }
  int consumer_warps() const { return 4 * consumers; }
  int block_threads() const { return 128 * (1 + consumers); }
  Type pair_type() const { return dtype == bf16 ? bf16x2 : f16x2; }
};

}  // namespace warpsmith::kernels::attention_sm90
