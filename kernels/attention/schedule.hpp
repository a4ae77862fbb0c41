#pragma once

#include <functional>

#include "attention/variant.hpp"
#include "warpsmith/ptx/builder.hpp"

namespace warpsmith::kernels::attention_sm90 {

struct Sizes {
  Reg batch;
  Reg heads;
  Reg group;  ///< The number of query heads that share one head of keys and values.
  Reg queries;
  Reg keys;
};

/// Declares a parameter for each size.
Sizes load_sizes(ptx::Builder& k);

struct Tile {
  Reg batch;
  Reg head;
  Reg first_query;
  Reg chunks;  ///< The number of key chunks that the tile attends to.
};

/// Assigns tiles to the blocks of a persistent grid. A cluster gets consecutive tiles as a unit, so
/// a block's tile may lie entirely past the last query.
///
/// The heads of all batches are divided into sections whose keys and values fit in L2. Within a
/// section, tiles are sorted by query position, which for causal attention determines their cost.
/// Sections alternate between ascending and descending order, and the last one descends, so the
/// cost changes gradually and the cheapest tiles come last. Every second wave is assigned in
/// reverse, which evens out the remaining imbalance.
///
/// This emits a loop over the block's tiles, of which there is at least one.
void for_each_tile(ptx::Builder& k, const Variant& variant, const Sizes& sizes,
                   const std::function<void(const Tile&)>& body);

}  // namespace warpsmith::kernels::attention_sm90
