// Structs in memory.
#pragma once

#include <string_view>

#include "warpsmith/support/struct.hpp"
#include "warpsmith/tile/tile.hpp"

namespace warpsmith::tile {

using warpsmith::Record;
using warpsmith::Struct;

struct StructPointer {
  Pointer field(std::string_view path, Location where = Location::here()) const;

  Struct type;
  Pointer start;  ///< The pointer's element type is ignored.
};

StructPointer operator+(const StructPointer& pointer, const Expr& index);

}  // namespace warpsmith::tile
