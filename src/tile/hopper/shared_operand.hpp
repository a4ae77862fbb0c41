// The operands of wgmma and tcgen05.mma, which both read shared memory through descriptors.
#pragma once

#include "warpsmith/tile/builder.hpp"

namespace warpsmith::tile {

/// The depth of one instruction along K.
inline constexpr int mma_k_bytes = 32;

/// A descriptor holds the unswizzled address, because the hardware applies the swizzle.
class SharedOperand {
 public:
  /// Throws if no descriptor can describe the tile.
  SharedOperand(const Request& request, const Tile& tile);

  ptx::MatrixDescriptor in_first_stage(Builder& k) const;
  ptx::MatrixDescriptor in_own_stage(Builder& k) const;

  /// From the descriptor's address to an element of the tile.
  int bytes_to(int line, int depth) const;
  bool is_transposed() const { return memory_.is_transposed; }

 private:
  Tile::Memory memory_;
  Layout plain_;
  int size_;
};

/// The operand that says whether a product is added to the sums: a constant or a predicate.
ptx::Operand accumulate_operand(Builder& k, const Expr& accumulates);

}  // namespace warpsmith::tile
