// The lowerers that every builder starts with, and the helpers that they share.
#pragma once

#include <optional>
#include <vector>

#include "warpsmith/tile/operations.hpp"

namespace warpsmith::tile {

void copy_by_vectors(Builder& k, const Copy& copy);
void copy_by_cp_async(Builder& k, const Copy& copy);
void copy_by_ldmatrix(Builder& k, const Copy& copy);
void copy_by_stmatrix(Builder& k, const Copy& copy);

void mma_by_fma(Builder& k, const Mma& mma);
void mma_by_mma_sync(Builder& k, const Mma& mma);
void mma_by_mfma(Builder& k, const Mma& mma);
void mma_by_wgmma(Builder& k, const Mma& mma);
void mma_by_warps(Builder& k, const Mma& mma);

void reduce_by_shuffles(Builder& k, const Reduce& reduce);
void map_elementwise(Builder& k, const Map& map);

/// Emits `mma_by_wgmma` without its wait.
void start_wgmma(Builder& k, const Mma& mma, const Expr& accumulates);

/// The fragment of an accumulator for the scope's default `mma`, if there is one of this shape.
std::optional<Fragment> sums_for(Builder& k, Scope scope, Shape shape);

/// Chooses a fragment for accessing tiles in memory. Each access is as wide as the tiles allow, or
/// `bytes` wide if that is not 0. A small tile may leave some of the threads idle.
Fragment coalescing_fragment(int threads, const std::vector<Tile>& tiles, int bytes = 0);

/// Returns the fragment in which a reduction of `fragment` leaves its results.
Fragment reduced(const Fragment& fragment, Per per);

/// Returns the index of thread 0's value in this cell.
int value_at(const Fragment& fragment, Cell cell);

/// The addresses and bounds checks of the current thread's values in a tile in memory. The thread's
/// starting position is computed only once.
class ThreadAddresses {
 public:
  ThreadAddresses(Builder& k, Scope scope, const Tile& tile, const Fragment& fragment);

  Pointer at(int value) const;
  Expr contains(int value) const;

 private:
  Fragment fragment_;
  Tile addressed_;
  Tile guarded_;
};

}  // namespace warpsmith::tile
