#pragma once

#include "warpsmith/tile/shared_layout.hpp"

namespace warpsmith::kernels::attention_sm90 {

/// A ring of stages in shared memory, each holding some rows of one head of a tensor. One thread
/// fills them with TMA, and each consumer warp releases them.
class MatrixRing {
 public:
  using Cursor = ptx::MbarrierRing::Cursor;

  struct Shape {
    int stages;
    int rows;
    int panels;
  };

  /// Takes dynamic shared memory for the stages and their barriers.
  MatrixRing(ptx::Builder& k, Reg map, const Shape& shape);

  const ptx::MbarrierRing& barriers() const { return barriers_; }
  Variable first_stage() const { return stages_; }
  /// Of one stage.
  tile::SharedLayout layout() const;
  int panel_bytes() const;
  int stage_bytes() const;

  /// Run it in one thread, and follow it with a barrier.
  void init(int consumer_warps) const;

  /// Starts to fill a stage that is empty, and moves on. Rows past the end come as zeros.
  void load(Cursor at, Reg batch, Reg head, Reg first_row) const;

  /// Declares an empty stage full, with no data.
  void load_nothing(Cursor at) const;

  /// Gives a stage back for this warp, in the one lane where `is_leader` holds, and moves on.
  void release(Cursor at, Reg is_leader) const;

 private:
  ptx::Builder& k;
  Reg map_;
  Shape shape_;
  Variable stages_;
  ptx::MbarrierRing barriers_;
};

}  // namespace warpsmith::kernels::attention_sm90
