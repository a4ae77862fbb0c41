// The functions that derive a layout from other layouts.
#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "warpsmith/tile/layout.hpp"

namespace warpsmith::tile {
namespace {

Modes all_modes(const Layout& layout) {
  Modes modes;
  for (int d = 0; d < layout.rank(); ++d) {
    std::ranges::copy_if(layout.modes(d), std::back_inserter(modes),
                         [](const Mode& mode) { return mode.size > 1; });
  }
  return modes;
}

void require(bool holds, const Layout& layout, std::string_view otherwise, Location where) {
  if (!holds) {
    throw Error(FindingKind::layout, fmt::format("{} {}", to_string(layout), otherwise), where);
  }
}

// The inner layout's offsets are flat indices into the outer layout. This class splits each inner
// mode at the boundaries of the outer modes, so that each piece has a single stride.
class Composition {
 public:
  Composition(const Layout& outer, const Layout& inner, Location where)
      : outer_(outer), inner_(inner), where_(where), digits_(coalesce(outer).modes(0)) {
    highest_.resize(digits_.size());
    check(inner.swizzle().bits == 0, "the inner layout is swizzled");
    check(inner.cosize() <= outer.size(),
          "the inner layout's offsets reach beyond the outer layout's size");
  }

  void follow(Mode mode, Modes& result) {
    for (std::size_t i = 0; i < digits_.size() && mode.size > 1 && mode.stride > 0; ++i) {
      const int base = digits_[i].size;
      if (mode.stride % base == 0) {
        mode.stride /= base;
        continue;
      }
      const bool ends_here = (mode.size - 1) * mode.stride < base;
      check(ends_here || (base % mode.stride == 0 && mode.size % (base / mode.stride) == 0),
            "a mode (size and stride) of the inner layout does not line up evenly with a mode of "
            "the outer layout");
      const int count = ends_here ? mode.size : base / mode.stride;
      highest_[i] += (count - 1) * mode.stride;
      check(highest_[i] < base,
            "the offsets of several inner modes add up to more than one outer mode can index, so "
            "the result cannot be expressed with strides");
      result.push_back({count, mode.stride * digits_[i].stride});
      mode = {mode.size / count, 1};
    }
    if (mode.size > 1) {
      result.push_back({mode.size, 0});
    }
  }

 private:
  void check(bool holds, std::string_view reason) const {
    if (!holds) {
      require(false, outer_,
              fmt::format("cannot be composed with {}: {}", to_string(inner_), reason), where_);
    }
  }

  const Layout& outer_;
  const Layout& inner_;
  Location where_;
  Modes digits_;
  // The largest value that the inner modes reach together in each digit. It must stay below the
  // digit's size, because strides cannot express a carry into the next digit.
  std::vector<int> highest_;
};

}  // namespace

Layout coalesce(const Layout& layout) {
  Modes merged;
  for (const Mode& mode : all_modes(layout)) {
    if (!merged.empty() && std::int64_t{merged.back().size} * merged.back().stride == mode.stride) {
      merged.back().size *= mode.size;
    } else {
      merged.push_back(mode);
    }
  }
  return Layout::of({merged}).swizzled(layout.swizzle());
}

Layout compose(const Layout& outer, const Layout& inner, Location where) {
  Composition composition(outer, inner, where);
  std::vector<Modes> dimensions(inner.rank());
  for (int d = 0; d < inner.rank(); ++d) {
    for (const Mode& mode : inner.modes(d)) {
      composition.follow(mode, dimensions[d]);
    }
  }
  return Layout::of(std::move(dimensions), where).swizzled(outer.swizzle());
}

Layout complement(const Layout& layout, int size, Location where) {
  require(layout.swizzle().bits == 0, layout, "is swizzled, and so has no complement", where);
  Modes modes = all_modes(layout);
  std::ranges::sort(modes, {}, &Mode::stride);
  modes.push_back({1, size});
  Modes gaps;
  int covered = 1;
  for (const Mode& mode : modes) {
    require(mode.stride > 0 && mode.stride % covered == 0, layout,
            fmt::format(
                "has no complement: copies of it cannot cover {} offsets without gaps or overlaps",
                size),
            where);
    gaps.push_back({mode.stride / covered, covered});
    covered = mode.size * mode.stride;
  }
  return coalesce(Layout::of({gaps}));
}

Layout divide(const Layout& layout, const std::vector<int>& tile, Location where) {
  const int rank = layout.rank();
  require(
      std::ssize(tile) == rank, layout,
      fmt::format("has rank {}, so it cannot be divided into tiles of rank {}", rank, tile.size()),
      where);
  std::vector<Modes> dimensions(2 * tile.size());
  for (int d = 0; d < rank; ++d) {
    const int size = layout.size(d);
    require(tile[d] > 0 && size % tile[d] == 0, layout,
            fmt::format("has size {} in dimension {}, which is not a multiple of the tile size {}",
                        size, d, tile[d]),
            where);
    const Layout cut({tile[d], size / tile[d]}, {1, tile[d]});
    const Layout parts = compose(Layout::of({layout.modes(d)}), cut, where);
    dimensions[d] = parts.modes(0);
    dimensions[rank + d] = parts.modes(1);
  }
  return Layout::of(std::move(dimensions)).swizzled(layout.swizzle());
}

Layout inverse(const Layout& layout, Location where) {
  require(layout.swizzle().bits == 0, layout,
          "is swizzled, so its inverse cannot be expressed as a layout", where);
  std::vector<std::pair<Mode, int>> with_weights;
  int weight = 1;
  for (const Mode& mode : all_modes(layout)) {
    with_weights.emplace_back(mode, weight);
    weight *= mode.size;
  }
  std::ranges::sort(with_weights, {}, [](const auto& one) { return one.first.stride; });
  Modes modes;
  int covered = 1;
  for (const auto& [mode, own_weight] : with_weights) {
    require(mode.stride == covered, layout,
            "has gaps or overlaps; it must produce each offset below its size exactly once", where);
    modes.push_back({mode.size, own_weight});
    covered *= mode.size;
  }
  return coalesce(Layout::of({modes}));
}

}  // namespace warpsmith::tile
