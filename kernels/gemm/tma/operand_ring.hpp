// How the wgmma and tcgen05 kernels bring slices of both operands into shared memory.
#pragma once

#include "gemm/variant.hpp"
#include "warpsmith/tile/pipeline.hpp"

namespace warpsmith::kernels::gemms {

/// The slices of K that a block takes of one tile.
struct Depth {
  Expr first;
  Expr count;
};

/// The number of stages that fit in shared memory, beside the staging buffers of the warps that
/// store by TMA, and some other bytes.
int stages_that_fit(Target target, const GemmConfig& config, int storing_warps,
                    int other_bytes = 0);

class OperandRing {
 public:
  /// Declares the tensor maps, and allocates the stages.
  OperandRing(tile::Builder& k, const Variant& variant, const tile::PipelineOptions& options);

  /// Emits the producer's loop over one tile's slices. `columns` is the width of the output.
  void load_tile(const tile::Pipeline::Producer& producer, const Corner& corner, const Depth& depth,
                 Reg columns) const;

  tile::TmaLoad left;
  tile::TmaLoad right;
  tile::Pipeline ring;

 private:
  tile::Builder& k;
  const Variant& variant_;
};

}  // namespace warpsmith::kernels::gemms
