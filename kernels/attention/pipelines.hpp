#pragma once

#include "attention/matrix_ring.hpp"
#include "attention/schedule.hpp"
#include "attention/variant.hpp"

namespace warpsmith::kernels::attention_sm90 {

/// All that goes from the producers to the consumers.
///
/// Each stage of queries comes with its `Tile`, so the consumers spend no time on the schedule's
/// divisions. A tile of no chunks tells them that there are no more. The chunks of a tile come last
/// first, so that the one which needs a mask is the first. Every ring ends with a stage that holds
/// nothing, so a consumer may always wait one stage ahead.
class Pipelines {
 public:
  Pipelines(ptx::Builder& k, const Variant& variant, Reg q_map, Reg k_map, Reg v_map);

  /// Run it in one thread, and follow it with a barrier.
  void init(int consumer_warps) const;

  /// For the producers' warpgroup. Each ring has a warp of its own, so that a stage which is late
  /// in one holds up no other.
  void produce(Reg warp, const Schedule& schedule, Reg group) const;

  /// Waits for a stage of queries, and says whose they are.
  Tile wait_for_tile(MatrixRing::Cursor at) const;

  const MatrixRing& queries() const { return queries_; }
  const MatrixRing& keys() const { return keys_; }
  const MatrixRing& values() const { return values_; }

 private:
  void produce_queries(const Schedule& schedule) const;
  void produce_chunks(const MatrixRing& ring, const Schedule& schedule, Reg group) const;
  Reg tile_address(MatrixRing::Cursor at) const;

  ptx::Builder& k;
  Variant variant_;
  MatrixRing queries_;
  MatrixRing keys_;
  MatrixRing values_;
  Variable tiles_;
};

}  // namespace warpsmith::kernels::attention_sm90
