// The device code of RMSNorm's backward pass. Its workspace holds partial sums of dweight, as a
// packed f32 matrix that is as wide as x.
#pragma once

#include "rows/variant.hpp"
#include "warpsmith/ptx/builder.hpp"

namespace warpsmith::kernels::rows {

/// The rows of the workspace that a cluster writes. Teams that share a warp share a row.
inline int partials_of_cluster(const Variant& variant) {
  return variant.block_rows() > 1 ? variant.block_threads() / warp_size : 1;
}

/// It takes x, weight, dy, dx and the workspace, whose size is the symbol `workspace_bytes`, and
/// the scalar epsilon. Any number of clusters serves any number of rows.
void build_rms_norm_backward(ptx::Builder& k, const Variant& variant);

/// It takes dweight and the workspace, which has `partial_count` rows. A block of
/// `most_block_threads` sums `block_columns` columns.
void build_rms_norm_dweight(ptx::Builder& k, const Variant& variant, const Expr& partial_count,
                            int block_columns);

}  // namespace warpsmith::kernels::rows
