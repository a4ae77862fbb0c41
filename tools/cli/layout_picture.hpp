// Fragments and layouts of shared memory as labelled grids, in text or in SVG.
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

std::string to_text(const Picture& picture);
std::string to_svg(const Picture& picture);

}  // namespace warpsmith::cli
