#include "warpsmith/support/geometry.hpp"

#include <fmt/core.h>

namespace warpsmith {

std::string to_string(const Dim3& dim) {
  return fmt::format("({}, {}, {})", dim.x, dim.y, dim.z);
}

}  // namespace warpsmith
