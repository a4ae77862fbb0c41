#pragma once

#include "attention/matrix_ring.hpp"
#include "attention/schedule.hpp"
#include "attention/variant.hpp"

namespace warpsmith::kernels::attention_sm90 {

/// The rings that carry queries, keys and values from the producers to the consumers.
///
/// Each query stage comes with its `Tile`, so the consumers do not repeat the schedule's divisions.
/// A tile with zero chunks marks the end. A tile's chunks arrive in reverse order, so the chunk
/// that needs a mask comes first. Every ring ends with a stage without data, so a consumer may
/// always wait one stage ahead.
class Pipelines {
 public:
  Pipelines(ptx::Builder& k, const Variant& variant, Reg q_map, Reg k_map, Reg v_map);

  /// Run it in one thread, and follow it with a barrier.
  void init(int consumer_warps) const;

  /// Emits the producer warpgroup's code. Each ring has its own warp, so a stall in one ring does
  /// not delay the others.
  void produce(Reg warp, const Schedule& schedule, Reg group) const;

  /// Waits for a stage of queries, and returns the tile that they belong to.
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
