// A kernel's inputs and outputs on the host, for verifying and timing it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "warpsmith/runtime/device.hpp"

namespace warpsmith {

struct Tolerance {
  double relative;
  double absolute;

  /// Returns false for a NaN.
  bool admits(double got, double want) const;
};

/// Elements of a float or an integer type, as a device stores them.
class HostArray {
 public:
  HostArray(Type dtype, std::int64_t size);

  /// Standard normal floats, or integers from all of a byte's range. They are the same for the same
  /// seed.
  static HostArray random(Type dtype, std::int64_t size, unsigned seed);
  /// Uniform values from `least` to `most`, both included. The type must hold them.
  static HostArray uniform(Type dtype, std::int64_t size, unsigned seed, double least, double most);

  Type dtype() const { return dtype_; }
  std::int64_t size() const { return size_; }
  double operator[](std::int64_t index) const;
  std::vector<float> floats() const;
  void set(std::int64_t index, double value);

  /// `count` elements from `first` on.
  std::vector<double> values(std::int64_t first, std::int64_t count) const;
  /// The float64 sum of the products of `factors` and the elements from `first` on.
  double dot(std::int64_t first, std::span<const double> factors) const;

  /// Each gives the index of the first such element, or else `size()`.
  std::int64_t find_not_finite(std::int64_t first = 0) const;
  std::int64_t find_difference(const HostArray& want, Tolerance tolerance) const;

  std::span<std::byte> bytes() { return bytes_; }
  std::span<const std::byte> bytes() const { return bytes_; }
  Buffer upload(const Device& device) const;

 private:
  void require_range(std::int64_t first, std::int64_t count) const;
  double decode(std::int64_t index) const;

  Type dtype_;
  std::size_t element_bytes_;
  std::int64_t size_;
  std::vector<std::byte> bytes_;
  std::span<const float> value_of_bits_;  // Empty for a type of more than 16 bits.
};

/// A matrix for a kernel to write. It starts as NaN, and has guard bytes on both sides.
class GuardedOutput {
 public:
  GuardedOutput(const Device& device, Type dtype, std::int64_t rows, std::int64_t columns);

  const Tensor& tensor() const { return tensor_; }

  /// Throws if a guard byte has changed.
  HostArray download() const;

 private:
  Buffer buffer_;
  Tensor tensor_;
};

/// The most that rounding to `dtype` changes a value, as a fraction of it. It is 0 for an integer.
double rounding_error(Type dtype);

}  // namespace warpsmith
