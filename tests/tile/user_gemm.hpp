// What the tests' GEMMs for Hopper and for Blackwell share.
#pragma once

#include <functional>
#include <optional>

#include "tile/running.hpp"
#include "warpsmith/tile/hopper.hpp"

namespace warpsmith::test {

/// A `StreamKSchedule` if it is given a number of blocks, and otherwise a `TileSchedule`.
class EitherSchedule {
 public:
  EitherSchedule(tile::Builder& k, const tile::View& c, tile::Shape shape, int slice_depth,
                 tile::Shape cluster, std::optional<int> stream_k_blocks);

  void for_each_segment(const std::function<void(const tile::Segment&)>& body) const;
  void finish(const tile::Segment& segment, const tile::Tile& sums,
              const tile::Builder::Body& store) const;

  /// The whole producer of a ring of A and B.
  void load_all(const tile::Pipeline& ring) const;

 private:
  tile::Builder& k;
  int slice_depth_;
  Expr slices_;
  std::optional<tile::TileSchedule> tiles_;
  std::optional<tile::StreamKSchedule> stream_k_;
};

/// The program multiplies f16 matrices. It runs twice if it has a workspace, so that the second
/// launch finds there whatever the first has left.
void check_user_gemm(const Device& device, const Program& program, Type out, tile::Shape shape,
                     int depth);

}  // namespace warpsmith::test
