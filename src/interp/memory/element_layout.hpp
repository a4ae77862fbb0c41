// Where a strided tensor's elements lie between its lowest byte and its highest.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace warpsmith::interp {

/// Every offset is in bytes from the tensor's lowest byte.
class ElementLayout {
 public:
  struct Dimension {
    std::int64_t size;
    std::int64_t stride;  ///< In elements.
  };

  ElementLayout() = default;
  ElementLayout(std::uint32_t element_bytes, std::span<const Dimension> dimensions);

  /// False if the dimensions interleave, as in overlapping windows. The tensor then counts as one
  /// run with no gaps.
  bool is_exact() const { return is_exact_; }
  bool has_gaps() const { return axes_in_run_ < axes_.size(); }
  std::uint32_t element_bytes() const { return element_bytes_; }

  /// The number of bytes from `offset` to the next gap, or 0 if the offset is in a gap.
  std::uint64_t run_from(std::uint64_t offset) const;
  /// Calls `act(offset, bytes)` for each run of contiguous elements, in the order of addresses.
  void for_each_run(const std::function<void(std::uint64_t, std::uint64_t)>& act) const;
  std::vector<std::uint64_t> index_at(std::uint64_t offset) const;

 private:
  struct Axis {
    std::uint64_t stride;
    std::uint64_t size;
    std::size_t dimension;
    bool is_reversed;
  };

  std::uint32_t element_bytes_ = 1;
  std::size_t rank_ = 0;
  std::vector<Axis> axes_;  // The smallest stride first.
  std::size_t axes_in_run_ = 0;
  std::uint64_t run_bytes_ = 0;
  bool is_exact_ = true;
};

}  // namespace warpsmith::interp
