// The norms at the ends of f32's range, and with an epsilon of 0.
#include <cmath>

#include "harness/harness.hpp"
#include "warpsmith/kernels/layer_norm.hpp"
#include "warpsmith/kernels/rms_norm.hpp"

namespace warpsmith::test {
namespace {

// Each row alternates between two values. Its width is even, unless they are the same.
struct Rows {
  Rows(const Device& device, Type dtype, std::int64_t width,
       const std::vector<std::array<double, 2>>& pairs)
      : dtype(dtype), width(width), count(std::ssize(pairs)), buffer([&] {
          std::vector<double> values(count * width);
          for (std::int64_t i = 0; i < count * width; ++i) {
            values[i] = pairs[i / width].at(i % 2);
          }
          return device.upload_as(dtype, values);
        }()) {}

  Tensor matrix() const { return buffer.tensor(dtype, {count, width}); }
  Tensor vector() const { return buffer.tensor(dtype, {width}); }

  void check(const std::array<double, 2>& want, double tolerance) const {
    const std::vector<double> got = buffer.download_as(dtype);
    for (std::int64_t i = 0; i < count * width; ++i) {
      if (!(std::abs(got[i] - want.at(i % 2)) <= tolerance)) {
        FAIL(to_string(dtype) << " [" << i / width << ", " << i % width << "] of width " << width
                              << " is " << got[i]);
      }
    }
  }

  Type dtype;
  std::int64_t width;
  std::int64_t count;
  Buffer buffer;
};

// In place, with a weight of 2 and a bias of 2^-14.
void normalize(const Device& device, const Rows& x, float epsilon) {
  const Rows weight(device, x.dtype, x.width, {{2, 2}});
  const Rows bias(device, x.dtype, x.width, {{0x1p-14, 0x1p-14}});
  const Stream stream = device.create_stream();
  kernels::layer_norm(stream, x.matrix(), weight.vector(), bias.vector(), x.matrix(), epsilon);
  stream.synchronize();
}

void check_constant_rows(const Device& device, Type dtype, std::int64_t width, float epsilon) {
  const double large = dtype == f16 ? 1234.5 : 1.2345e25;
  const double least = dtype == f16 ? -65504 : -3.38e38;
  const Rows x(device, dtype, width, {{large, large}, {least, least}, {0.1, 0.1}});
  normalize(device, x, epsilon);
  x.check({0x1p-14, 0x1p-14}, 0);
}

TEST_ON_EVERY_DEVICE(constant, "layer_norm gives exactly the bias for a constant row") {
  for (const Type dtype : {f32, f16, bf16}) {
    for (const std::int64_t width : {1, 7, 100, 1000, 4099}) {
      check_constant_rows(device, dtype, width, kernels::layer_norm_epsilon);
      check_constant_rows(device, dtype, width, 0);
    }
  }
  check_constant_rows(device, f32, 16411, 0);
}

TEST_CASE("layer_norm gives the bias for a constant row that takes two passes") {
  check_constant_rows(strict_cpu({.target = "sm_80"}), bf16, 32793, 0);
}

TEST_ON_EVERY_DEVICE(spreads, "layer_norm takes a spread of one bit, and subnormal squares") {
  for (const std::int64_t width : {6, 1000}) {
    const Rows x(device, f32, width,
                 {{0x1p80, 0x1p80 + 0x1p57}, {-3e17, 3e17}, {0x1p-66, 0x3p-66}});
    normalize(device, x, 0);
    x.check({0x1p-14 - 2, 0x1p-14 + 2}, 1e-4);
  }
}

TEST_CASE("rms_norm takes huge and subnormal squares on both vendors") {
  for (const std::string target : {"sm_90a", "gfx942"}) {
    INFO(target);
    const Device device = strict_cpu({.target = target});
    const Rows x(device, bf16, 1000, {{-0x1p58, 0x1p58}, {-0x1p-70, 0x1p-70}, {-0.5, 0.5}});
    const Rows weight(device, bf16, 1000, {{2, 3}});
    kernels::rms_norm(device.create_stream(), x.matrix(), weight.vector(), x.matrix(), 0);
    x.check({-2, 3}, 0);
  }
}

}  // namespace
}  // namespace warpsmith::test
