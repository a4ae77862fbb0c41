#pragma once

#include "common/hopper_parts.hpp"
#include "gemm/epilogue/output.hpp"

namespace warpsmith::kernels::gemms {

/// Stores a warp's rows of a tile with TMA, overlapped with the next tile's wgmma where possible.
///
/// The sums are rounded to 16 bits, which halves their size, so they may fit in spare registers
/// until they are stored. Each 64-column part goes through `stmatrix` to a staging buffer, and then
/// through a TMA store, which clips at the matrix edges. Each warp has two buffers, so warps never
/// wait for each other. Columns after the last whole part are stored directly from registers.
class TileStore {
 public:
  static constexpr int bytes_for_a_warp = 2 * Staging::panel_bytes;

  static Reg declare_map(ptx::Builder& k, const Variant& variant);

  TileStore(ptx::Builder& k, const Variant& variant, const Output& output, Reg map,
            const Expr& buffers, Reg lane);

  /// Takes one band's values, which belong at `corner`. The tile before must have been flushed.
  void take(Regs values, const Tile& corner, int band) const;

  /// Called from the main loop. Stores one deferred part every second iteration, which gives each
  /// store time to finish.
  void store_some(Reg slice) const;
  /// Stores all parts that still wait.
  void flush() const;

  /// Waits until the block may give up its shared memory.
  void wait_until_read() const;

 private:
  // The tile whose store is deferred.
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
