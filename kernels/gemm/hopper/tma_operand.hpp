#pragma once

#include "gemm/tile_schedule.hpp"
#include "warpsmith/ptx/hopper.hpp"

namespace warpsmith::kernels::gemms {

/// One operand's layer in a stage of shared memory: how TMA writes it, and how wgmma reads it.
class TmaOperand {
 public:
  /// The right operand is the one that a gate halves.
  TmaOperand(ptx::Builder& k, const Variant& variant, bool is_right);

  Reg map() const { return map_; }
  int bytes() const { return operand_.tile_lines * row_bytes; }
  bool is_transposed() const { return operand_.major == Major::mn; }

  ptx::MatrixLayout layout() const;
  /// The distance between the parts of a layer that consecutive wgmma instructions read.
  int step_bytes() const { return is_transposed() ? 16 * row_bytes : 32; }

  /// One of the boxes that this block loads in every layer of a tile.
  struct Box {
    Reg line;
    std::optional<Reg> extra_depth;
    std::optional<Reg> batch;
    std::optional<Reg> share;  ///< The box's offset in the layer is `share + offset`.
    int offset;
  };

  struct Loads {
    std::vector<Box> boxes;
    std::optional<Reg> receivers;  ///< The multicast mask.
  };

  /// Emits the arithmetic that all layers of the tile share.
  Loads loads(const Tile& tile, const TileSchedule& schedule) const;
  void load(const Loads& loads, Reg depth, Address<Reg> layer, Reg barrier) const;

 private:
  int box_lines() const;
  std::vector<Box> boxes(const Tile& tile, const TileSchedule& schedule) const;

  ptx::Builder& k;
  Operand operand_;
  int blocks_down_;
  bool is_right_;
  int sharers_;
  int halves_;
  int layer_k_;
  Reg map_;
};

}  // namespace warpsmith::kernels::gemms
