#pragma once

#include "warpsmith/tile/shared_layout.hpp"

namespace warpsmith::kernels::attention_sm90 {

/// A ring of stages in shared memory, each holding some rows of one head of a tensor. One thread
/// fills them with TMA, and each consumer warp releases them.
///
/// The blocks of a cluster may share a ring. Each block then multicasts some of a stage's rows to
/// all blocks, so a stage is empty only when every block's consumers have released it.
class MatrixRing {
 public:
  using Cursor = ptx::MbarrierRing::Cursor;

  struct Shape {
    int stages;
    int rows;
    int panels;
    int sharers = 1;
  };

  /// Takes dynamic shared memory for the stages and their barriers.
  MatrixRing(ptx::Builder& k, Reg map, const Shape& shape);

  const ptx::MbarrierRing& barriers() const { return barriers_; }
  Variable first_stage() const { return stages_; }
  /// The layout of one stage.
  tile::SharedLayout layout() const;
  int panel_bytes() const;
  int stage_bytes() const;

  /// Run it in one thread, and follow it with a barrier.
  void init(int consumer_warps) const;

  /// Starts filling an empty stage, and advances the cursor. Rows past the end are zero-filled.
  void load(Cursor at, Reg batch, Reg head, Reg first_row) const;

  /// Starts to bring into L2 what `load` would read.
  void prefetch(Reg batch, Reg head, Reg first_row) const;

  /// Marks an empty stage as full without loading data. This must be the producer's last stage.
  /// Afterwards, no other block accesses this block through the ring.
  void close(Cursor at) const;

  /// Gives a stage back for this warp, if `is_due`.
  void release(Cursor at, Reg lane, const Expr& is_due = true) const;

 private:
  ptx::Builder& k;
  Reg map_;
  Shape shape_;
  Variable stages_;
  ptx::MbarrierRing barriers_;
};

}  // namespace warpsmith::kernels::attention_sm90
