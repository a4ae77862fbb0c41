// The lowerers that every builder starts with, and what they share.
#pragma once

#include <vector>

#include "warpsmith/tile/operations.hpp"

namespace warpsmith::tile {

void copy_by_vectors(Builder& k, const Copy& copy);
void copy_by_cp_async(Builder& k, const Copy& copy);
void copy_by_ldmatrix(Builder& k, const Copy& copy);

void mma_by_fma(Builder& k, const Mma& mma);
void mma_by_mma_sync(Builder& k, const Mma& mma);
void mma_by_mfma(Builder& k, const Mma& mma);
void mma_by_wgmma(Builder& k, const Mma& mma);
void mma_by_warps(Builder& k, const Mma& mma);

void reduce_by_shuffles(Builder& k, const Reduce& reduce);
void map_elementwise(Builder& k, const Map& map);

/// A fragment for tiles in memory, whose runs are as long as they allow, or `bytes` if that is not
/// 0. A small tile may leave some of the scope's threads out.
Fragment deal(int threads, const std::vector<Tile>& tiles, int bytes = 0);

/// Where a reduction of this fragment leaves its results.
Fragment reduced(const Fragment& fragment, Per per);

/// The value that is in this cell for thread 0.
int value_at(const Fragment& fragment, Cell cell);

/// This thread's places in a tile in memory. It computes its own start once.
class Places {
 public:
  Places(Builder& k, Scope scope, const Tile& tile, const Fragment& fragment);

  Pointer at(int value) const;
  Expr contains(int value) const;

 private:
  Fragment fragment_;
  Tile addressed_;
  Tile guarded_;
};

}  // namespace warpsmith::tile
