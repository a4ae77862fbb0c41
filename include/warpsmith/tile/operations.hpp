// Operations on whole tiles. Every thread of the scope must run one, and none but `reduce` has a
// barrier of its own. Each goes to the lowerer that its family names; docs/tiles.md lists them.
#pragma once

#include <string>
#include <vector>

#include "warpsmith/tile/builder.hpp"

namespace warpsmith::tile {

struct CopyOptions {
  std::string family = "vector";
  int bytes = 0;    ///< Of each access. By default, the most that both tiles allow.
  double fill = 0;  ///< What is read beyond a tensor's end. Nothing is written there.
};

void copy(Builder& k, Scope scope, const Tile& to, const Tile& from,
          const CopyOptions& options = {}, Location where = Location::here());

/// sums += a * b^T, where the columns of both run along K. The family is by default that of the
/// scope: "fma", then "mma.sync" or "mfma", then "wgmma", and for a block, "warps".
void mma(Builder& k, Scope scope, const Tile& sums, const Tile& a, const Tile& b,
         const std::string& family = {}, Location where = Location::here());

/// f32 zeros, in the fragment that the scope's default family takes.
Tile accumulator(Builder& k, Scope scope, Shape shape, Location where = Location::here());

/// Of a tile in registers. Each thread gets the results for the rows or columns that it has a part
/// of. `combine` is associative and commutative.
Tile reduce(Builder& k, Scope scope, const Tile& from, Per per, const Combine& combine,
            const std::string& family = "shuffle", Location where = Location::here());
/// Of one value from each thread. They all get the result.
Reg reduce(Builder& k, Scope scope, const Expr& value, const Combine& combine,
           Location where = Location::here());

/// to = function(from...), for each element. An input has the same shape, or is a result of
/// `reduce`, which is then repeated.
void map(Builder& k, Scope scope, const Tile& to, const std::vector<Tile>& from,
         const Elementwise& function, const std::string& family = "elementwise",
         Location where = Location::here());

/// Sets a thread's values of a tile in registers, by their numbers.
void assign(Builder& k, const Tile& to, const std::function<Expr(int)>& value,
            Location where = Location::here());

}  // namespace warpsmith::tile
