#include "gemm/tma/operand_ring.hpp"

#include <algorithm>

namespace warpsmith::kernels::gemms {
namespace {

using tile::PairOperand;

constexpr int most_stages = 12;

// The driver keeps 1 KiB of shared memory for each block, and the barriers need under 1 KiB.
constexpr int block_overhead_bytes = 2 * 1024;

tile::SharedLayout slice_layout(const Variant& variant, int lines) {
  return {variant.dtype, {lines, variant.slice_k()}, swizzle};
}

// Cluster ranks count down the columns. The blocks of a column share the right operand, and those
// of a row share the left.
tile::TmaLoadOptions options_of_left(const GemmConfig& config) {
  return {.multicast = config.multicast_a,
          .multicast_stride = cluster_rows(config),
          .pair = config.is_paired ? PairOperand::a : PairOperand::none};
}

// A gate takes the lower half of the right tile from the other half of B.
tile::TmaLoadOptions options_of_right(const Variant& variant) {
  const GemmConfig& config = variant.config;
  return {.multicast = config.multicast,
          .multicast_stride = blocks_in_product(config),
          .is_in_halves = variant.is_gated(),
          .pair = config.is_paired ? PairOperand::b : PairOperand::none};
}

}  // namespace

int stages_that_fit(Target target, const GemmConfig& config, int storing_warps, int other_bytes) {
  const int usable =
      static_cast<int>(target.limits().shared_bytes) / blocks_on_a_multiprocessor(config) -
      block_overhead_bytes - 2 * storing_warps * tile::TmaStore::buffer_bytes - other_bytes;
  const int stage_bytes = layers_in_stage(config) * lines_in_stage(config) * row_bytes;
  return std::min(usable / stage_bytes, most_stages);
}

OperandRing::OperandRing(tile::Builder& k, const Variant& variant,
                         const tile::PipelineOptions& options)
    : left(k, variant.left().name, slice_layout(variant, variant.config.tile_m),
           options_of_left(variant.config)),
      right(k, variant.right().name, slice_layout(variant, variant.config.tile_n),
            options_of_right(variant)),
      ring(k, {left, right}, options),
      k(k),
      variant_(variant) {}

// Past the edge of a matrix TMA loads zeros, so a ragged tile needs no code of its own.
void OperandRing::load_tile(const tile::Pipeline::Producer& producer, const Corner& corner,
                            const Depth& depth, Reg columns) const {
  const Reg slice = k.let(0, "slice");
  const auto load_slice = [&] {
    const Reg along_k = k.let((depth.first + slice) * variant_.slice_k(), "along_k");
    tile::Coordinates in_right =
        in_batch(variant_.right().has_batch, corner, corner.column, along_k);
    if (variant_.is_gated()) {
      in_right.push_back(corner.column + columns);
    }
    producer.load({in_batch(variant_.left().has_batch, corner, corner.row, along_k), in_right});
    k.set(slice, slice + 1);
  };
  k.do_while(load_slice, slice < depth.count);
}

}  // namespace warpsmith::kernels::gemms
