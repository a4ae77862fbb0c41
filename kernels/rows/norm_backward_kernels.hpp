// The device code of the norms' backward passes. The gradients of the weight and of the bias are
// sums over all rows. Each has a workspace of partial sums, a packed f32 matrix as wide as x.
#pragma once

#include <string>
#include <vector>

#include "rows/variant.hpp"
#include "warpsmith/ptx/builder.hpp"

namespace warpsmith::kernels::rows {

/// The rows of the workspace that a cluster writes. Teams that share a warp share a row.
inline int partials_of_cluster(const Variant& variant) {
  return variant.block_rows() > 1 ? variant.block_threads() / warp_size : 1;
}

/// The gradient of a weight or of a bias.
struct ColumnSum {
  std::string gradient;
  std::string workspace;  ///< Its size is the symbol `workspace_bytes`.
  Type dtype;
  bool is_of_weight;
};

enum class Norm : std::uint8_t { rms, layer };

/// Those of the vectors that the variant has.
std::vector<ColumnSum> column_sums(Norm norm, const Variant& variant);

/// Each takes x, its vectors, dy, dx, the workspaces and the scalar epsilon. Any number of clusters
/// serves any number of rows.
void build_rms_norm_backward(ptx::Builder& k, const Variant& variant);
void build_layer_norm_backward(ptx::Builder& k, const Variant& variant);

/// It takes the gradient and its workspace, which has `partial_count` rows. A block of
/// `most_block_threads` sums `block_columns` columns.
void build_column_sum(ptx::Builder& k, const Variant& variant, const ColumnSum& of,
                      const Expr& partial_count, int block_columns);

}  // namespace warpsmith::kernels::rows
