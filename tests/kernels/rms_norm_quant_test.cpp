#include "warpsmith/kernels/rms_norm_quant.hpp"

#include <cmath>
#include <limits>

#include "bench/workloads/quantized_rows.hpp"
#include "kernels/inspect.hpp"
#include "kernels/strided_array.hpp"

namespace warpsmith::test {
namespace {

struct Quantized {
  HostArray y;
  HostArray scales;
};

// x starts `start` elements past an aligned address. The scales are contiguous along the rows.
Quantized quantize(const Device& device, const HostArray& x, const HostArray& weight,
                   int start = 0) {
  const std::int64_t width = weight.size();
  const std::int64_t rows = x.size() / width;
  const std::int64_t groups = ceil_div(width, 128);
  const StridedArray y(device, HostArray(e4m3, x.size()), {rows, width}, {width + 16, 1});
  const StridedArray scales(device, HostArray(f32, rows * groups), {rows, groups}, {1, rows + 1},
                            1);
  const Stream stream = device.create_stream();
  kernels::rms_norm_quant(stream, StridedArray(device, x, {rows, width}, {}, start).tensor(),
                          StridedArray(device, weight, {width}).tensor(), y.tensor(),
                          scales.tensor());
  stream.synchronize();
  return {y.download(), scales.download()};
}

void check_quantized(const Device& device, Type dtype, Type weight_type, std::int64_t width,
                     int start = 0) {
  INFO(to_string(dtype) << " " << to_string(weight_type) << " " << width << " " << start);
  const HostArray x = HostArray::random(dtype, (width < 5000 ? 5 : 1) * width, 1);
  const HostArray weight = HostArray::random(weight_type, width, 2);
  const Quantized got = quantize(device, x, weight, start);
  CHECK_NOTHROW(bench::check_quantized_rows(x, weight, got.y, got.scales));
}

TEST_ON_EVERY_HOPPER(quant_widths, "rms_norm_quant scales each 128 columns, at any width") {
  for (const std::int64_t width : {1, 8, 16, 100, 128, 130, 200, 256, 576, 1001, 4096, 7168}) {
    check_quantized(device, bf16, bf16, width);
    check_quantized(device, f16, f32, width);
    check_quantized(device, f32, f32, width);
  }
  for (const int start : {1, 2, 4}) {
    check_quantized(device, bf16, bf16, 576, start);
    check_quantized(device, f32, bf16, 2560, start);
  }
  check_quantized(device, bf16, bf16, 20000);
  check_quantized(device, bf16, bf16, 270000);
}

TEST_ON_EVERY_HOPPER(quant_extremes, "rms_norm_quant keeps zeros, and a NaN in its own row") {
  constexpr std::int64_t width = 256;
  HostArray x = HostArray::random(bf16, 2 * width, 1);
  for (std::int64_t i = 0; i < 128; ++i) {
    x.set(i, 0);
  }
  x.set(width + 3, std::numeric_limits<double>::quiet_NaN());
  const Quantized got = quantize(device, x, HostArray::uniform(bf16, width, 0, 1, 1));
  CHECK(got.y[0] == 0);
  CHECK(got.scales[0] == std::numeric_limits<float>::min());
  CHECK(got.y.find_not_finite() == width);
  CHECK(std::isnan(got.y[2 * width - 1]));
}

TEST_CASE("rms_norm_quant needs sm_89, and has no bank conflicts") {
  const auto plan_for_ampere = [] {
    kernels::plan_rms_norm_quant({.target = "sm_80"}, {1, 128});
  };
  CHECK(has(error_of(plan_for_ampere).message, "it needs sm_89 or later"));
  CHECK(bank_conflicts_in(
            [](const Device& device) { check_quantized(device, bf16, bf16, 7168); }) == 0);
}

}  // namespace
}  // namespace warpsmith::test
