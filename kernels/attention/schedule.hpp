#pragma once

#include <functional>

#include "attention/variant.hpp"
#include "warpsmith/ptx/builder.hpp"

namespace warpsmith::kernels::attention_sm90 {

struct Sizes {
  Reg batch;
  Reg heads;
  Reg group;  ///< The heads that share their keys and values.
  Reg queries;
  Reg keys;
};

struct Tile {
  Reg batch;
  Reg head;
  Reg first_query;
  Reg chunks;  ///< Of the keys that it sees.
};

/// Deals tiles to the blocks of a persistent grid. A cluster is dealt consecutive tiles as one, so
/// a block's tile may lie wholly past the last query.
///
/// The heads of all batches are cut into sections, whose keys and values stay in L2 while they are
/// in work. Within one, tiles are sorted by their queries, which for causal ones is by their cost.
/// Sections rise and fall by turns, and the last one falls, so the cost never jumps and the
/// lightest tiles come last. Every second wave is dealt backwards, which evens out the rest.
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
