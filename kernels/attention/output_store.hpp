#pragma once

#include "attention/schedule.hpp"
#include "attention/variant.hpp"
#include "common/hopper_parts.hpp"
#include "warpsmith/ptx/builder.hpp"

namespace warpsmith::kernels::attention_sm90 {

/// Stores a warp's rows of a tile: `stmatrix` to a staging buffer, then TMA, which clips at the
/// last query. Each warp has its own buffer, so warps never wait for each other.
class OutputStore {
 public:
  /// The dynamic shared memory that all the warps need.
  static Variable allocate(ptx::Builder& k, const Variant& variant);

  /// `warp` counts from 0 among the consumers.
  OutputStore(ptx::Builder& k, const Variant& variant, Reg map, Variable staging, Reg warp,
              Reg lane);

  /// Multiplies each row of an accumulator by its normalizer, rounds it, and starts to store it.
  void store(Regs output, Regs normalizers, const Tile& tile) const;

  /// Waits until TMA has read the buffer, after which the block may exit.
  void drain() const;

 private:
  void store_panels(int first_panel, Regs elements, Regs normalizers, const Tile& tile) const;
  void stage_square(int square, Regs elements, Regs normalizers) const;

  ptx::Builder& k;
  Variant variant_;
  Reg map_;
  Reg first_row_;
  Staging staging_;
};

}  // namespace warpsmith::kernels::attention_sm90
