// What the producers and the consumers of the attention kernel share.
#pragma once

#include "attention/output.hpp"
#include "attention/schedule.hpp"
#include "attention/softmax.hpp"
#include "attention/variant.hpp"
#include "warpsmith/tile/hopper.hpp"

namespace warpsmith::kernels::attention_sm90 {

struct Ring {
  tile::TmaLoad load;
  tile::Pipeline pipeline;
};

/// A tile's chunks arrive in reverse order, so those that need a mask come first. Every ring
/// ends with a stage without data, so a consumer may always wait one stage ahead.
struct Block {
  Variant variant;
  Ring queries;
  Ring keys;
  Ring values;
  /// The `Tile` of each stage of queries, so that the consumers do not repeat the schedule's
  /// divisions. A tile with no chunks marks the end.
  tile::Pointer tiles;
  Outputs outputs;
  Sizes sizes;
  Scale scale;
};

/// Waits for a stage of queries, and returns the tile that they belong to.
Tile wait_for_tile(tile::Builder& k, const Block& block, const tile::Pipeline::Consumer& queries);

/// Emits the code of the consumer warpgroups.
void consume(tile::Builder& k, const Block& block);

void build(ptx::Builder& raw, const Variant& variant);
void build_without_keys(ptx::Builder& raw, const Variant& variant);

}  // namespace warpsmith::kernels::attention_sm90
