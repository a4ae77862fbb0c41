#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "attention/sequences.hpp"

namespace warpsmith::kernels::attention_sm90 {

struct Sizes {
  Reg batch;
  Reg heads;
  Reg group;  ///< The number of query heads that share one head of keys and values.
  Reg queries;
  Sequence whole;  ///< Each batch's sequence, unless they are packed.
  std::optional<PackedSequences> packed;
};

/// Declares a parameter for each size.
Sizes load_sizes(tile::Builder& k, const Variant& variant);

struct Tile {
  Reg batch;
  Reg head;
  Reg first_query;
  Reg chunks;  ///< The number of key chunks that the tile attends to, and at least 1.
  Sequence sequence;

  /// The registers that differ from tile to tile.
  std::vector<Reg> fields(const Variant& variant) const;
};

/// How many of its sequence's keys the query in a row sees, as an s32 that may be negative.
Expr keys_seen(const Variant& variant, const Sequence& sequence, const Expr& row);

/// Assigns tiles to the blocks of a persistent grid. A cluster gets consecutive tiles as a unit, so
/// a block's tile may lie entirely past the last query.
///
/// The heads of all batches are divided into sections whose keys and values fit in L2. Within a
/// section, tiles are sorted by query position, which for causal attention determines their cost.
/// Sections alternate between ascending and descending order, and the last one descends, so the
/// cost changes gradually and the cheapest tiles come last. Every second wave is assigned in
/// reverse, which evens out the remaining imbalance.
///
/// This emits a loop over the block's tiles. There is at least one, unless the sequences are
/// packed.
void for_each_tile(ptx::Builder& k, const Variant& variant, const Sizes& sizes,
                   const std::function<void(const Tile&)>& body);

}  // namespace warpsmith::kernels::attention_sm90
