// The requests that tile operations make, and the lowerers that turn them into instructions.
//
//   k.lowerers().copy["mine"] = [](tile::Builder& k, const tile::Copy& copy) {
//     copy.require(copy.from.dtype == f32, "f32 elements");
//     ...
//   };
//
// An operation's family selects one lowerer. If that lowerer throws, no other is tried.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "warpsmith/tile/tile.hpp"

namespace warpsmith::tile {

class Builder;

/// The threads that run an operation together. A warp is 32 threads, or on AMD a wavefront of 64.
/// A warpgroup is four warps.
enum class Scope : std::uint8_t { thread, warp, warpgroup, block };

/// Whether a reduction produces one value for the whole tile, for each row or for each column.
enum class Per : std::uint8_t { tile, row, column };

using Combine = std::function<Expr(const Expr&, const Expr&)>;
using Elementwise = std::function<Expr(const std::vector<Expr>&)>;

struct Request {
  /// Unless `holds`, throws "copy by 'cp.async' needs CONDITION" at the operation's line.
  void require(bool holds, std::string_view condition) const;

  std::string_view operation;
  std::string family;
  Scope scope;
  Location where;
};

struct Copy : Request {
  Tile to;
  Tile from;
  int bytes;
  double fill;
};

struct Mma : Request {
  Tile sums;
  Tile a;
  Tile b;
};

struct Reduce : Request {
  Tile to;
  Tile from;
  Per per;
  Combine combine;
};

struct Map : Request {
  Tile to;
  std::vector<Tile> from;
  Elementwise function;
};

struct Lowerers {
  template <class T>
  using Families = std::map<std::string, std::function<void(Builder&, const T&)>, std::less<>>;

  /// The lowerers that each builder starts with. docs/tiles.md lists them.
  static const Lowerers& standard();

  Families<Copy> copy;
  Families<Mma> mma;
  Families<Reduce> reduce;
  Families<Map> map;
};

}  // namespace warpsmith::tile
