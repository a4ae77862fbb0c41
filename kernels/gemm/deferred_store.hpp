#pragma once

#include "../hopper_parts.hpp"
#include "output.hpp"

namespace warpsmith::kernels::gemms {

/// Stores a warp's rows of one tile while the tensor cores work on the next.
///
/// `take` rounds the finished accumulator to 16 bits, which halves it, so it fits in spare
/// registers. From there it leaves a part at a time: `stmatrix` to a staging buffer, then a TMA
/// store, which clips at the edges of the matrix. Each warp has two buffers, so warps never wait
/// for each other.
class DeferredStore {
 public:
  static constexpr int bytes_for_a_warp = 2 * Staging::panel_bytes;

  static Reg declare_map(Parameters& parameters, const Variant& variant);

  DeferredStore(ptx::Builder& k, const Variant& variant, Reg map, const Expr& buffers, Reg lane);

  /// Takes the values that belong at `corner`. Those before them must have been flushed.
  void take(Regs values, const Tile& corner) const;
  /// Leaves what was just taken for the caller to store.
  Regs give_back() const;

  Expr has_parts_left() const;
  void store_next_part() const;
  void flush() const;

  /// Waits until the block may give up its shared memory.
  void wait_until_read() const;

 private:
  void store_part(int part) const;

  ptx::Builder& k;
  Type pair_;
  int parts_;
  Reg map_;
  Staging staging_;
  Regs packed_;
  Reg next_part_;
  Reg row_;
  Reg column_;
  std::optional<Reg> batch_;
};

}  // namespace warpsmith::kernels::gemms
