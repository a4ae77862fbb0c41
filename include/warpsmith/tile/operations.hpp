// Operations on whole tiles. Every thread of the scope must execute the operation, and only
// `reduce` contains barriers. The family selects a lowerer; docs/tiles.md lists the families.
#pragma once

#include <string>
#include <vector>

#include "warpsmith/tile/builder.hpp"

namespace warpsmith::tile {

struct CopyOptions {
  std::string family = "vector";
  int bytes = 0;    ///< The width of each access. 0 means the widest that both tiles allow.
  double fill = 0;  ///< The value read outside a tensor. Writes outside a tensor are dropped.
};

void copy(Builder& k, Scope scope, const Tile& to, const Tile& from,
          const CopyOptions& options = {}, Location where = Location::here());

/// Computes sums += a * b^T, where the columns of both operands run along K. The default family is
/// "fma" for a thread, "mma.sync" or "mfma" for a warp, "wgmma" for a warpgroup, and "warps" for a
/// block.
void mma(Builder& k, Scope scope, const Tile& sums, const Tile& a, const Tile& b,
         const std::string& family = {}, Location where = Location::here());

/// Starts a warpgroup's sums += a * b^T, or sums = a * b^T unless it `accumulates`. Emits
/// `wgmma.fence`, one `wgmma.mma_async` for each 64 rows and 32 bytes of K, and a commit. B is in a
/// `SharedLayout`, and so is A unless it is in registers with the fragment of `wgmma_a`. Until
/// `wait_for_mma`, only another `mma_async` may use the sums, and nothing may change an operand.
void mma_async(Builder& k, const Tile& sums, const Tile& a, const Tile& b,
               const Expr& accumulates = true, Location where = Location::here());
/// Emits the descriptor of a tile in a `SharedLayout`, and returns the tile with it. Call it before
/// the main loop: each `mma_async` then needs only a `mad` for the stage, and not five
/// instructions.
Tile mma_operand(Builder& k, Tile tile, Location where = Location::here());
/// Emits `wgmma.wait_group`, which waits for all but the latest `left_running` calls.
void wait_for_mma(Builder& k, int left_running = 0, Location where = Location::here());

/// Returns a zeroed f32 tile, in the fragment that the scope's default `mma` family needs.
Tile accumulator(Builder& k, Scope scope, Shape shape, Location where = Location::here());

/// Reduces a tile in registers. Each thread gets the result of every row or column in which it
/// holds an element. `combine` must be associative and commutative.
Tile reduce(Builder& k, Scope scope, const Tile& from, Per per, const Combine& combine,
            const std::string& family = "shuffle", Location where = Location::here());
/// Reduces one value from each thread. Every thread gets the result.
Reg reduce(Builder& k, Scope scope, const Expr& value, const Combine& combine,
           Location where = Location::here());

/// Computes to = function(from...) for each element. Each input has the shape of `to`, or is a
/// result of `reduce`, which is broadcast.
void map(Builder& k, Scope scope, const Tile& to, const std::vector<Tile>& from,
         const Elementwise& function, const std::string& family = "elementwise",
         Location where = Location::here());

/// Sets each thread's i-th value of a tile in registers to `value(i)`. On sm_80 and later, two
/// casts from f32 that share a register take one `cvt`.
void assign(Builder& k, const Tile& to, const std::function<Expr(int)>& value,
            Location where = Location::here());

}  // namespace warpsmith::tile
