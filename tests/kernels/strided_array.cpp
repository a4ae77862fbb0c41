#include "kernels/strided_array.hpp"

#include <algorithm>

#include "harness/harness.hpp"

namespace warpsmith::test {
namespace {

constexpr double filler = 7;
constexpr int guard_elements = 16;

}  // namespace

StridedArray::StridedArray(const Device& device, const HostArray& packed, const Extents& shape,
                           const Extents& strides, int start)
    : tensor_{.shape = shape, .strides = strides},
      size_(packed.size()),
      start_(start),
      buffer_(among_fillers(packed).upload(device)) {
  const std::size_t offset = static_cast<std::size_t>(start) * size_of(packed.dtype());
  tensor_ = buffer_.tensor(packed.dtype(), shape, offset);
  tensor_.strides = strides;
}

HostArray StridedArray::among_fillers(const HostArray& packed) const {
  HostArray all(packed.dtype(), (size_ > 0 ? place_of(size_ - 1) : start_) + guard_elements);
  for (std::int64_t i = 0; i < all.size(); ++i) {
    all.set(i, filler);
  }
  for (std::int64_t i = 0; i < size_; ++i) {
    all.set(place_of(i), packed[i]);
  }
  return all;
}

HostArray StridedArray::download() const {
  HostArray all(tensor_.dtype, static_cast<std::int64_t>(buffer_.size()) / size_of(tensor_.dtype));
  buffer_.read(all.bytes());
  HostArray packed(tensor_.dtype, size_);
  for (std::int64_t i = 0; i < size_; ++i) {
    packed.set(i, all[place_of(i)]);
    all.set(place_of(i), filler);
  }
  CHECK(std::ranges::count(all.floats(), filler) == all.size());
  return packed;
}

std::int64_t StridedArray::place_of(std::int64_t index) const {
  std::int64_t place = start_;
  for (std::size_t d = tensor_.shape.size(); d-- > 0; index /= tensor_.shape[d]) {
    place += index % tensor_.shape[d] * tensor_.stride(d);
  }
  return place;
}

}  // namespace warpsmith::test
