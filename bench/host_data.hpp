// Inputs and outputs on the host, for checking a kernel against a float64 reference.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "warpsmith/runtime/device.hpp"

namespace warpsmith::bench {

/// Elements of a float type, as a device stores them.
class HostArray {
 public:
  HostArray(Type dtype, std::int64_t size);

  /// Standard normal values, the same for the same seed.
  static HostArray random(Type dtype, std::int64_t size, unsigned seed);

  std::int64_t size() const { return size_; }
  double operator[](std::int64_t index) const;
  std::vector<float> floats() const;
  void set(std::int64_t index, double value);

  std::span<std::byte> bytes() { return bytes_; }
  Buffer upload(const Device& device) const;

 private:
  Type dtype_;
  std::int64_t size_;
  std::vector<std::byte> bytes_;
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

struct Tolerance {
  double relative;
  double absolute;

  /// Never for a NaN.
  bool admits(double got, double want) const;
};

/// The most that rounding to `dtype` changes a value, as a fraction of it.
double rounding_error(Type dtype);

[[noreturn]] void report_mismatch(std::string_view what, std::int64_t row, std::int64_t column,
                                  double got, double want);

}  // namespace warpsmith::bench
