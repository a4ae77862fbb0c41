#include "warpsmith/tile/layout.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include <fmt/core.h>

#include "support/bits.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::tile {
namespace {

constexpr std::int64_t most = std::numeric_limits<int>::max();

void require_rank(const Layout& layout, std::size_t count, Location where) {
  if (std::cmp_not_equal(count, layout.rank())) {
    throw Error(FindingKind::layout,
                fmt::format("{} takes {}, not {}", to_string(layout),
                            count_of(layout.rank(), "coordinate"), count),
                where);
  }
}

void require_below(int value, int size, Location where) {
  if (value < 0 || value >= size) {
    throw Error(FindingKind::layout, fmt::format("{} is outside a size of {}", value, size), where);
  }
}

// The last digit needs no remainder, since the coordinate is within the shape.
template <class T>
T offset_along(const Modes& modes, const T& coordinate) {
  T offset = 0;
  int below = 1;
  for (const Mode& mode : modes) {
    const T rest = coordinate / below;
    offset = offset + (&mode == &modes.back() ? rest : rest % mode.size) * mode.stride;
    below *= mode.size;
  }
  return offset;
}

template <class T>
T flipped(const T& offset, const Xor& swizzle) {
  return offset ^ ((offset >> swizzle.shift) & (((1 << swizzle.bits) - 1) << swizzle.base));
}

std::string in_parentheses(const std::vector<std::string>& parts) {
  return parts.size() == 1 ? parts[0] : "(" + join(parts, ",") + ")";
}

std::string text_of(const Layout& layout, int Mode::* field) {
  std::vector<std::string> dimensions(layout.rank());
  for (int d = 0; d < layout.rank(); ++d) {
    std::vector<std::string> numbers(layout.modes(d).size());
    std::ranges::transform(layout.modes(d), numbers.begin(),
                           [&](const Mode& mode) { return std::to_string(mode.*field); });
    dimensions[d] = in_parentheses(numbers);
  }
  return "(" + join(dimensions, ",") + ")";
}

}  // namespace

Layout::Layout(const std::vector<int>& shape, const std::vector<int>& strides, Location where) {
  if (shape.size() != strides.size()) {
    throw Error(FindingKind::layout,
                fmt::format("a layout has a stride for each size, not {} for {}", strides.size(),
                            shape.size()),
                where);
  }
  std::vector<Modes> dimensions(shape.size());
  for (std::size_t d = 0; d < shape.size(); ++d) {
    dimensions[d] = {{shape[d], strides[d]}};
  }
  *this = of(std::move(dimensions), where);
}

Layout Layout::of(std::vector<Modes> dimensions, Location where) {
  std::int64_t size = 1;
  std::int64_t reach = 0;
  for (Modes& modes : dimensions) {
    modes.resize(std::max<std::size_t>(modes.size(), 1));
    for (const Mode& mode : modes) {
      if (mode.size < 1 || mode.stride < 0) {
        throw Error(FindingKind::layout,
                    fmt::format("a size is at least 1 and a stride at least 0, unlike {}:{}",
                                mode.size, mode.stride),
                    where);
      }
      size *= mode.size;
      reach += std::int64_t{mode.size - 1} * mode.stride;
      if (size > most || reach >= most / 2) {
        throw Error(FindingKind::layout,
                    "a layout's size is below 2^31, and its offsets below 2^30", where);
      }
    }
  }
  Layout layout;
  layout.dimensions_ = std::move(dimensions);
  return layout;
}

Layout Layout::row_major(const std::vector<int>& shape, Location where) {
  std::vector<int> strides(shape.size());
  std::int64_t stride = 1;
  for (std::size_t d = shape.size(); d-- > 0;) {
    strides[d] = static_cast<int>(stride);
    stride = std::clamp<std::int64_t>(stride * shape[d], 0, most);
  }
  return {shape, strides, where};
}

Layout Layout::swizzled(Xor swizzle, Location where) const {
  const bool fits = std::int64_t{swizzle.bits} + swizzle.base + swizzle.shift <= 30;
  if (swizzle.bits < 0 || swizzle.base < 0 || swizzle.shift < swizzle.bits || !fits) {
    throw Error(FindingKind::layout, "a swizzle's two fields must lie apart, and within 30 bits",
                where);
  }
  if (swizzle_.bits > 0) {
    throw Error(FindingKind::layout, to_string(*this) + " is swizzled already", where);
  }
  Layout layout = *this;
  layout.swizzle_ = swizzle.bits > 0 ? swizzle : Xor();
  return layout;
}

int Layout::size(int dimension) const {
  int size = 1;
  for (const Mode& mode : modes(dimension)) {
    size *= mode.size;
  }
  return size;
}

int Layout::size() const {
  int product = 1;
  for (int d = 0; d < rank(); ++d) {
    product *= size(d);
  }
  return product;
}

int Layout::cosize() const {
  int last = 0;
  for (int d = 0; d < rank(); ++d) {
    last += offset_along(modes(d), size(d) - 1);
  }
  return static_cast<int>(align_up(last + 1, 1U << (swizzle_.base + swizzle_.bits)));
}

int Layout::operator()(int index, Location where) const {
  require_below(index, size(), where);
  int offset = 0;
  for (int d = 0; d < rank(); ++d) {
    offset += offset_along(modes(d), index % size(d));
    index /= size(d);
  }
  return flipped(offset, swizzle_);
}

int Layout::at(const std::vector<int>& coordinates, Location where) const {
  require_rank(*this, coordinates.size(), where);
  int offset = 0;
  for (int d = 0; d < rank(); ++d) {
    require_below(coordinates[d], size(d), where);
    offset += offset_along(modes(d), coordinates[d]);
  }
  return flipped(offset, swizzle_);
}

Expr Layout::offset(const std::vector<Expr>& coordinates, Location where) const {
  require_rank(*this, coordinates.size(), where);
  Expr offset = 0;
  for (int d = 0; d < rank(); ++d) {
    offset = offset + offset_along(modes(d), coordinates[d]);
  }
  return flipped(offset, swizzle_);
}

std::string to_string(const Layout& layout) {
  const Xor& swizzle = layout.swizzle();
  const std::string flips = fmt::format(" ^ ({},{},{})", swizzle.bits, swizzle.base, swizzle.shift);
  return text_of(layout, &Mode::size) + ":" + text_of(layout, &Mode::stride) +
         (swizzle.bits > 0 ? flips : "");
}

}  // namespace warpsmith::tile
