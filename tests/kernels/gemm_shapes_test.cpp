// An `a` of any rank with one weight, in each implementation of the GEMM.
#include "kernels/gemm_case.hpp"
#include "warpsmith/kernels/library.hpp"

namespace warpsmith::test {
namespace {

double linear_layer(const Strided& x, const Strided& weight, std::int64_t batch, std::int64_t row,
                    std::int64_t column) {
  double sum = 0;
  for (std::int64_t depth = 0; depth < weight.tensor().shape[1]; ++depth) {
    sum += x.at(batch, row, depth) * weight.at(0, column, depth);
  }
  return sum;
}

TEST_CASE("every GEMM takes a vector, and rows that are evenly spaced or not, with one weight") {
  struct View {
    Extents shape;
    Extents strides;
    Extents c_shape;
  };
  const std::vector<View> views = {{{40}, {1}, {24}},
                                   {{3, 5, 40}, {240, 48, 1}, {3, 5, 24}},
                                   {{3, 5, 40}, {400, 48, 1}, {3, 5, 24}},
                                   {{5, 2, 40}, {400, 48, 1}, {5, 2, 24}},
                                   {{3, 1, 40}, {400, 48, 1}, {3, 1, 24}}};
  for (const char* name : {"cpu:sm_90a", "cpu:sm_80", "cpu:gfx942"}) {
    const Device device = Device::open(name);
    const Strided weight(device, bf16, {24, 40}, {40, 1}, 2);
    for (const auto& [shape, strides, c_shape] : views) {
      INFO(name << " with " << to_string(shape) << " and " << to_string(strides));
      const Strided x(device, bf16, shape, strides, 1);
      const Extents packed = shape.size() == 1 ? Extents{1} : Extents{shape[1] * 24, 24, 1};
      const Strided c(device, f32, c_shape, packed, std::nullopt);
      kernels::gemm(device.create_stream(), x.tensor(), weight.tensor(), c.tensor());
      c.check([&](std::int64_t batch, std::int64_t row, std::int64_t column) {
        return linear_layer(x, weight, batch, row, column);
      });
    }
  }
}

TEST_ON_EVERY_DEVICE(shared_bias, "a call by name shares a bias among batches") {
  const Strided x(device, f16, {3, 5, 40}, {400, 48, 1}, 1);
  const Strided weight(device, f16, {24, 40}, {40, 1}, 2);
  const Strided bias(device, f32, {24}, {1}, 3);
  const Strided c(device, f16, {3, 5, 24}, {200, 32, 1}, std::nullopt);
  kernels::find_kernel("gemm").launch(
      device.create_stream(), {x.tensor(), weight.tensor(), c.tensor(), bias.tensor()}, {}, "bias");
  c.check([&](std::int64_t batch, std::int64_t row, std::int64_t column) {
    return linear_layer(x, weight, batch, row, column) + bias.at(0, 0, column);
  });
}

}  // namespace
}  // namespace warpsmith::test
