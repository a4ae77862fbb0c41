#pragma once

#include "common/hopper_parts.hpp"
#include "gemm/epilogue/output.hpp"

namespace warpsmith::kernels::gemms {

/// Stores a warp's rows of a tile with TMA, if it can while the tensor cores work on the next tile.
///
/// The sums are rounded to 16 bits, which halves them, so that they may fit in spare registers and
/// wait there. They leave a part at a time: `stmatrix` to a staging buffer, then a TMA store, which
/// clips at the edges of the matrix. Each warp has two buffers, so warps never wait for each other.
/// The columns after the last whole part are stored straight from registers.
class TileStore {
 public:
  static constexpr int bytes_for_a_warp = 2 * Staging::panel_bytes;

  static Reg declare_map(ptx::Builder& k, const Variant& variant);

  TileStore(ptx::Builder& k, const Variant& variant, const Output& output, Reg map,
            const Expr& buffers, Reg lane);

  /// Takes one band's values, which belong at `corner`. The tile before must have been flushed.
  void take(Regs values, const Tile& corner, int band) const;

  /// For the main loop. It stores a waiting part on every second turn, so that each can drain.
  void store_some(Reg slice) const;
  /// Stores all parts that still wait.
  void flush() const;

  /// Waits until the block may give up its shared memory.
  void wait_until_read() const;

 private:
  // The tile that waits.
  struct Deferred {
    Regs packed;
    Reg next_part;
    Tile corner;
  };

  void round(Regs packed, Regs values) const;
  void defer(Regs values, const Tile& corner, int band) const;
  void store_now(Regs values, const Tile& corner) const;
  void store_deferred_part(int index) const;
  void store_part(Regs packed, const Tile& corner, int part) const;

  ptx::Builder& k;
  const Variant& variant_;
  const Output& output_;
  int parts_in_band_;
  int parts_;
  Reg map_;
  Staging staging_;
  std::optional<Deferred> deferred_;
};

}  // namespace warpsmith::kernels::gemms
