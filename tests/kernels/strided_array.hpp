// Elements on a device with any strides, among other numbers that no kernel may change.
#pragma once

#include <cstdint>

#include "warpsmith/runtime/host_array.hpp"

namespace warpsmith::test {

class StridedArray {
 public:
  /// `start` is the first element's distance from an aligned address. No stride may be negative.
  StridedArray(const Device& device, const HostArray& packed, const Extents& shape,
               const Extents& strides = {}, int start = 0);

  const Tensor& tensor() const { return tensor_; }

  /// Returns the elements packed, and checks that all else is as it was.
  HostArray download() const;

 private:
  std::int64_t place_of(std::int64_t index) const;
  HostArray among_fillers(const HostArray& packed) const;

  Tensor tensor_;
  std::int64_t size_;
  int start_;
  Buffer buffer_;
};

}  // namespace warpsmith::test
