#include "interp/memory/element_layout.hpp"

#include <algorithm>
#include <cstdlib>

namespace warpsmith::interp {

ElementLayout::ElementLayout(std::uint32_t element_bytes, std::span<const Dimension> dimensions)
    : element_bytes_(element_bytes), rank_(dimensions.size()), run_bytes_(element_bytes) {
  for (std::size_t i = 0; i < rank_; ++i) {
    const auto [size, stride] = dimensions[i];
    if (size > 1 && stride != 0) {
      axes_.push_back({static_cast<std::uint64_t>(std::abs(stride)) * element_bytes,
                       static_cast<std::uint64_t>(size), i, stride < 0});
    }
  }
  std::ranges::sort(axes_, {}, &Axis::stride);
  std::uint64_t extent = element_bytes;
  for (const Axis& axis : axes_) {
    is_exact_ &= axis.stride >= extent;
    extent += axis.stride * (axis.size - 1);
    if (axis.stride == run_bytes_) {
      run_bytes_ *= axis.size;
      ++axes_in_run_;
    }
  }
  if (!is_exact_) {
    run_bytes_ = extent;
    axes_in_run_ = axes_.size();
  }
}

std::uint64_t ElementLayout::run_from(std::uint64_t offset) const {
  for (std::size_t i = axes_.size(); i > axes_in_run_; --i) {
    const Axis& axis = axes_[i - 1];
    if (offset / axis.stride >= axis.size) {
      return 0;
    }
    offset %= axis.stride;
  }
  return offset < run_bytes_ ? run_bytes_ - offset : 0;
}

void ElementLayout::for_each_run(
    const std::function<void(std::uint64_t, std::uint64_t)>& act) const {
  const std::span outer = std::span(axes_).subspan(axes_in_run_);
  std::uint64_t runs = 1;
  for (const Axis& axis : outer) {
    runs *= axis.size;
  }
  for (std::uint64_t run = 0; run < runs; ++run) {
    std::uint64_t offset = 0;
    std::uint64_t rest = run;
    for (const Axis& axis : outer) {
      offset += rest % axis.size * axis.stride;
      rest /= axis.size;
    }
    act(offset, run_bytes_);
  }
}

std::vector<std::uint64_t> ElementLayout::index_at(std::uint64_t offset) const {
  std::vector<std::uint64_t> index(rank_);
  for (std::size_t i = axes_.size(); i > 0; --i) {
    const Axis& axis = axes_[i - 1];
    const std::uint64_t place = offset / axis.stride;
    index[axis.dimension] = axis.is_reversed ? axis.size - 1 - place : place;
    offset %= axis.stride;
  }
  return index;
}

}  // namespace warpsmith::interp
