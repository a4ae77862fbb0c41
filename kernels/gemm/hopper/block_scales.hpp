// The block scales of an 8-bit GEMM, on their way from global memory to the consumers' registers.
//
// TMA cannot load them: a slice has 4 bytes in each row of scales, and the rows need not be
// aligned. So a spare warp of the producer's warpgroup copies them with cp.async into a small ring
// of their own. No access to that ring is in the asynchronous proxy, so it needs no proxy fence.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "gemm/tma/operand_ring.hpp"
#include "warpsmith/ptx/hopper.hpp"

namespace warpsmith::kernels::gemms {

class ScaleRing {
 public:
  class Producer;
  class Consumer;

  /// Declares and loads the parameters, and allocates the ring.
  ScaleRing(tile::Builder& k, const Variant& variant);

  /// Run it in one thread, before a barrier.
  void init() const;

 private:
  struct Source {
    Reg base;
    Expr batch_stride;  // The strides are in bytes.
    Expr line_stride;
    Expr slice_stride;
    Expr last_line;
    int lines_in_block;
  };

  Source declare_source(const Operand& operand) const;

  tile::Builder& k;
  const Variant& variant_;
  const ScaleLayout& layout_;
  Source left_;
  Source right_;
  Reg chunks_;
  ptx::MbarrierRing barriers_;
};

/// One whole warp runs it.
class ScaleRing::Producer {
 public:
  explicit Producer(const ScaleRing& ring);

  /// `columns` is the width of the output.
  void load_tile(const Corner& corner, const Depth& depth, Reg columns) const;
  /// Call it after the last tile, because a thread must not exit before its copies have landed.
  void finish() const;

 private:
  using LineOf = std::function<Expr(const Expr& line_in_tile)>;

  void copy(const Source& source, const ScaleSide& side, const Expr& from, const Expr& to,
            const LineOf& line_of) const;

  tile::Builder& k;
  const ScaleRing& ring_;
  ptx::MbarrierRing::Cursor at_;
};

/// Every warp that holds sums runs it.
class ScaleRing::Consumer {
 public:
  explicit Consumer(const ScaleRing& ring);

  /// Waits for the scales of a tile's first slice.
  void start_tile() const;
  /// Returns the factor for each of a thread's partial sums of this slice, and moves to the next.
  /// A tile's slices are counted from 0.
  std::vector<Reg> read(Reg slice, const Expr& slices) const;

 private:
  void wait_for_chunk() const;
  void release_chunk() const;

  tile::Builder& k;
  const ScaleRing& ring_;
  ptx::MbarrierRing::Cursor at_;
  Reg entries_;           // The address of the current slice's.
  Expr left_offset_ = 0;  // The bytes from the start of a slice to this lane's first entry.
  Expr right_offset_ = 0;
};

}  // namespace warpsmith::kernels::gemms
