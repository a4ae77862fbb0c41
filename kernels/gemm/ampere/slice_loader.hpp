#pragma once

#include <array>
#include <vector>

#include "gemm/variant.hpp"

namespace warpsmith::kernels::gemms {

/// Loads 128 lines of one operand into shared memory, one K slice at a time, with the block's 256
/// threads. The layout is the same as TMA's. Elements outside the matrix become zero.
class SliceLoader {
 public:
  static constexpr int threads = 256;
  static constexpr int slice_bytes = 2 * panel_bytes;

  SliceLoader(ptx::Builder& k, const Variant& variant, const Corner& tile, Reg columns, Reg depth,
              bool is_right);

  /// Starts loading the next slice. Aligned 16-byte units go directly to `slice` with `cp.async`.
  /// Otherwise single elements are loaded into the returned registers, and `finish` stores them
  /// later, so that other work can hide the latency.
  std::vector<Regs> start(Address<Reg> slice) const;
  void finish(const std::vector<Regs>& elements, Address<Reg> slice) const;

 private:
  // Eight elements that lie together in shared memory. Each thread has four in a slice.
  struct Unit {
    Reg address;
    Reg lines_left;
    int extra_depth;
  };

  Reg elements_inside(const Unit& unit) const;
  Regs load_elements(const Unit& unit, Reg count) const;

  ptx::Builder& k;
  bool is_k_major_;
  bool is_in_units_;
  Reg element_stride_;
  Reg slice_stride_;
  Reg depth_left_;
  Reg shared_offset_;
  std::array<Unit, 4> units_;
};

}  // namespace warpsmith::kernels::gemms
