#pragma once

#include "warpsmith/ptx/builder.hpp"

namespace warpsmith::kernels {

/// Stores a warp's rows of one tile while the tensor cores work on the next.
///
/// `take` rounds the finished accumulator to bf16, which halves it, so it fits in spare registers.
/// From there it leaves a part at a time: `stmatrix` to a staging buffer, then a TMA store, which
/// clips at the edges of the matrix. Each warp has two buffers, so warps never wait for each other.
class DeferredStore {
 public:
  /// The dynamic shared memory that all the warps need.
  static Variable allocate(ptx::Builder& k, int warps);

  /// `warp` counts from 0 among those that store.
  DeferredStore(ptx::Builder& k, Reg map, Variable staging, Reg warp, Reg lane);

  /// Takes an accumulator whose first element belongs at `row` and `column`. The one before it
  /// must have been flushed.
  void take(Regs accumulator, const Expr& row, const Expr& column) const;

  Expr has_parts_left() const;
  void store_next_part() const;
  void flush() const;

  /// Flushes, and waits until the block may give up its shared memory.
  void finish() const;

 private:
  void store_part(int part) const;

  ptx::Builder& k;
  Reg map_;
  Reg is_leader_;
  Reg buffers_;
  Reg lane_offset_;
  Regs packed_;
  Reg next_part_;
  Reg row_;
  Reg column_;
};

}  // namespace warpsmith::kernels
