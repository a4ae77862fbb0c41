// One warp's attention of 16 rows over its share of each chunk, with `mma.sync`.
#pragma once

#include <functional>

#include "attention/decode/partial.hpp"

namespace warpsmith::kernels::decoding {

/// Memory bounds the kernel, so the softmax is the plain one: each step raises the peaks to the
/// maxima so far, and rescales the sums.
class WarpAttention {
 public:
  /// `queries` has the fragment of `mma_a`, repeated along the head size.
  WarpAttention(tile::Builder& k, const tile::Tile& queries, const Scale& scale);

  /// Adds keys and values that are in shared memory. Each row sees the first `columns(row)` keys.
  void attend(const tile::Tile& keys, const tile::Tile& values,
              const std::function<Expr(const Expr& row)>& columns) const;

  /// Stores the partial results of the rows as 16 consecutive records.
  void store(const tile::Pointer& records, int record_floats) const;

 private:
  tile::Tile multiply_keys(const tile::Tile& keys) const;
  void turn_into_weights(const tile::Tile& scores) const;
  void multiply_values(const tile::Tile& weights, const tile::Tile& values) const;
  void multiply_square(const tile::Tile& sums, int first_column, const tile::Tile& left,
                       const tile::Tile& right) const;

  tile::Builder& k;
  tile::Tile queries_;
  Scale scale_;
  tile::Tile output_;
  Regs peaks_;
  Regs lane_sums_;
};

}  // namespace warpsmith::kernels::decoding
