#include "gemm/host/scale_layout.hpp"

#include <numeric>

namespace warpsmith::kernels::gemms {
namespace {

// The longest run of a tile's lines of B that lies within one block, wherever the tile is. A gated
// tile has two halves, and the second starts N / 2 lines further on.
int grain_within_blocks(const GemmConfig& config, bool is_gated, std::int64_t n) {
  const int lines = config.is_swapped ? config.tile_m : config.tile_n;
  const std::int64_t step = is_gated ? std::gcd(n / 2, lines / 2) : lines;
  const auto grain = static_cast<int>(std::gcd(step, scale_block));
  return grain < 8 ? 1 : grain;
}

ScaleSide side_of(int lines, int grain) {
  return {grain, ceil_div(lines / grain, entries_at_once) * entries_at_once};
}

}  // namespace

// A lane has sums in two rows, and in two of every eight columns.
ScaleLayout::ScaleLayout(const GemmConfig& config, bool is_gated, std::int64_t n)
    : grain_of_b(grain_within_blocks(config, is_gated, n)),
      left(side_of(config.tile_m, config.is_swapped ? grain_of_b : 1)),
      right(side_of(config.tile_n, config.is_swapped ? 1 : grain_of_b)),
      factors((left.grain == 1 ? 2 : 1) * config.tile_n / (right.grain == 1 ? 4 : right.grain)) {}

// With an odd number of groups in a slice, the 32 entries of one copy lie in 32 different banks.
int ScaleLayout::pitch() const {
  const int groups = (left.entries + right.entries) / entries_at_once;
  return (groups % 2 == 0 ? groups + 1 : groups) * entries_at_once;
}

}  // namespace warpsmith::kernels::gemms
