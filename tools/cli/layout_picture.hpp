// Fragments and layouts of shared and tensor memory as labelled grids, in text or in SVG.
#pragma once

#include <string>
#include <vector>

#include "warpsmith/tile/shared_layout.hpp"

namespace warpsmith::cli {

struct Picture {
  struct Square {
    std::string label;
    std::string detail;
    int colour;
    bool is_in_conflict = false;
  };

  std::string title;
  std::vector<std::string> notes;
  int column_step = 1;  ///< The elements in each square.
  std::vector<std::vector<Square>> rows = {};
};

Picture picture_of(const std::string& name, const tile::Fragment& fragment, Type dtype);
Picture picture_of(const std::string& name, const tile::Layout& layout, Type dtype);

/// Where `tcgen05.mma` keeps the sums of a product of one block, or of a pair of them.
Picture picture_of_sums(tile::Shape shape, int blocks, const std::string& name);
/// Where a block-scaled `tcgen05.mma` takes its scales from.
Picture picture_of_scales(const std::string& name);

std::string to_text(const Picture& picture);
std::string to_svg(const Picture& picture);

}  // namespace warpsmith::cli
