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
class Schedule {
 public:
  Schedule(ptx::Builder& k, const Variant& variant, const Sizes& sizes);

  /// Emits a loop over this block's tiles, of which there is at least one.
  void for_each_tile(const std::function<void(const Tile&)>& body) const;

 private:
  Reg heads_in_section() const;
  Tile tile_at(Reg index) const;

  ptx::Builder& k;
  Variant variant_;
  Sizes sizes_;
  Builtin own_cluster_;
  Builtin clusters_;
  Reg all_heads_;
  Reg tiles_in_head_;
  Reg section_heads_;
};

}  // namespace warpsmith::kernels::attention_sm90
