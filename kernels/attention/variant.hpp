// The sizes that attention's device code and its host side must agree on.
#pragma once

#include "attention/arguments.hpp"
#include "warpsmith/kernels/attention.hpp"
#include "warpsmith/support/expr.hpp"

namespace warpsmith::kernels::attention_sm90 {

using namespace attentions;

// A tile is a range of queries of one head. It processes the keys and values one chunk at a time.
inline constexpr int warpgroup_queries = 64;

/// Where the diagonal of a causal mask is anchored.
enum class Mask : std::uint8_t { none, top_left, bottom_right };

struct Variant {
  Type dtype;
  int head_size;
  Mask mask;
  bool is_packed;  ///< Whether offsets divide the rows into sequences.
  bool has_lse;
  AttentionConfig config;

  bool is_causal() const { return mask != Mask::none; }
  int tile_queries() const { return config.tile_queries; }
  int chunk_keys() const { return config.tile_keys; }
  /// The blocks of a cluster take consecutive tiles of one head, and share their keys and values.
  int cluster_blocks() const { return config.multicast; }
  int cluster_queries() const { return cluster_blocks() * tile_queries(); }
  /// The number of consumer warpgroups: 2 or 3.
  int consumers() const { return tile_queries() / warpgroup_queries; }
  int consumer_warps() const { return 4 * consumers(); }
  int block_threads() const { return 128 * (1 + consumers()); }

  /// Two stages of keys and two of values take 176 of a block's 227 KiB at 176 keys of size 128.
  /// The queries and the output's staging then get half of their usual shared memory.
  bool is_short_of_memory() const { return head_size > 64 && chunk_keys() > 128; }
  int query_stages() const { return is_short_of_memory() ? 1 : 2; }
  int staging_buffers() const { return is_short_of_memory() ? 1 : head_size / 64; }
  /// The number of stages needed to hold 64 KiB.
  int chunk_stages() const { return ceil_div(64 * 1024, chunk_keys() * head_size * element_bytes); }
};

}  // namespace warpsmith::kernels::attention_sm90
