#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>

#include "warpsmith/support/type.hpp"

namespace warpsmith {

struct Allocation;

enum class DeviceKind : std::uint8_t { cpu, cuda, hip };

struct DeviceId {
  DeviceKind kind = DeviceKind::cpu;
  int index = 0;

  friend constexpr bool operator==(const DeviceId&, const DeviceId&) = default;
};

/// "cpu", "cuda:0" or "hip:0".
std::string to_string(DeviceId id);

/// Sizes or strides, outermost first. It never allocates.
class Extents {
 public:
  static constexpr std::size_t max_rank = 8;

  Extents() = default;
  Extents(std::initializer_list<std::int64_t> values) : Extents(std::span(values)) {}
  explicit Extents(std::span<const std::int64_t> values);

  std::size_t size() const { return size_; }
  std::int64_t operator[](std::size_t i) const { return values_.at(i); }
  const std::int64_t* begin() const { return values_.data(); }
  const std::int64_t* end() const { return values_.data() + size_; }

 private:
  std::array<std::int64_t, max_rank> values_ = {};
  std::size_t size_ = 0;
};

/// "[2, 3]".
std::string to_string(const Extents& extents);

/// A view of a `Buffer`, which it keeps alive, or of memory that the caller owns.
struct Tensor {
  void* data = nullptr;
  DeviceId device = {};
  Type dtype = f32;
  Extents shape = {};
  Extents strides = {};  ///< In elements. Empty means packed, last dimension innermost.
  std::shared_ptr<const Allocation> owner = {};  ///< Set by `Buffer::tensor`.

  /// The stride of a dimension, whether stated or packed.
  std::int64_t stride(std::size_t dimension) const;
};

inline bool is_empty(const Tensor& tensor) {
  return std::ranges::find(tensor.shape, 0) != tensor.shape.end();
}

/// Frameworks give a dimension of size 1, or an empty tensor, any stride at all.
inline bool stride_matters(const Tensor& tensor, std::size_t dimension) {
  return tensor.shape[dimension] > 1 && !is_empty(tensor);
}

/// False only if the tensors provably share no byte, as with disjoint column slices of one matrix.
bool may_overlap(const Tensor& a, const Tensor& b);

}  // namespace warpsmith
