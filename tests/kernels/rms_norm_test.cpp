#include "warpsmith/kernels/rms_norm.hpp"

#include <cmath>

#include "bench/catalog.hpp"
#include "bench/host_data.hpp"
#include "harness/harness.hpp"

namespace warpsmith::test {
namespace {

using bench::HostArray;

// The widths reach every access size, rows that end inside a chunk, and the two-pass form.
TEST_ON_EVERY_DEVICE(widths, "rms_norm matches float64 at any width") {
  const Stream stream = device.create_stream();
  for (const Type dtype : {f32, f16, bf16}) {
    for (const std::int64_t width : {1, 2, 7, 8, 100, 1000, 1026, 4096, 4097, 5120, 32768, 40008}) {
      INFO(to_string(dtype) << " " << width);
      CHECK_NOTHROW(bench::rms_norm_entry().workload(stream, {dtype, {3, width}})->verify());
    }
  }
}

TEST_CASE("rms_norm takes more rows than a grid's y could", "[gpu][hardware]") {
  NEEDS_HOPPER();
  CHECK_NOTHROW(bench::rms_norm_entry()
                    .workload(Device::cuda().create_stream(), {bf16, {70000, 264}})
                    ->verify());
}

TEST_ON_EVERY_DEVICE(in_place, "rms_norm works in place on strided and misaligned rows") {
  // After one element of padding: two rows of four, five apart.
  const Buffer data = upload(device, std::vector<float>{9, 2, -2, 2, -2, 9, 0, 0, 0, 0, 9});
  const Buffer weight = upload(device, std::vector<float>{1, 2, 3, 4});
  Tensor x = data.tensor(f32, {2, 4}, sizeof(float));
  x.strides = {5, 1};
  kernels::rms_norm(device.create_stream(), x, weight.tensor(f32, {4}), x, 12);

  const std::vector<float> expected = {9, 0.5, -1, 1.5, -2, 9, 0, 0, 0, 0, 9};
  const std::vector<float> got = download<float>(data);
  for (std::size_t i = 0; i < expected.size(); ++i) {
    CHECK(std::abs(got[i] - expected[i]) < 1e-5);
  }
}

TEST_CASE("rms_norm of nothing does nothing") {
  const Device device = Device::cpu();
  const Buffer data = upload(device, std::vector<float>{1, 2, 3, 4});
  for (const Extents& shape : {Extents{0, 4}, Extents{4, 0}}) {
    kernels::rms_norm(device.create_stream(), data.tensor(f32, shape), data.tensor(f32, {shape[1]}),
                      data.tensor(f32, shape));
  }
  CHECK(download<float>(data) == std::vector<float>{1, 2, 3, 4});
}

TEST_CASE("rms_norm refuses what it cannot serve and gives the reason") {
  CHECK(has(error_of([] { kernels::plan_rms_norm({}, {1, 8, f64}); }).message, "f32, f16 or bf16"));
  CHECK(has(error_of([] { kernels::plan_rms_norm({}, {1, 8, f32, 2}); }).message, "at least 4"));
  CHECK(
      has(error_of([] { kernels::plan_rms_norm({.target = "sm_75"}, {1, 8}); }).message, "sm_80"));

  const Device device = Device::cpu();
  const Kernel narrow = device.load(kernels::plan_rms_norm(device.info(), {1, 8, f32}));
  const Buffer data = device.allocate(4096);
  const std::array wide = {data.tensor(f32, {1, 1024}), data.tensor(f32, {1024}),
                           data.tensor(f32, {1, 1024})};
  CHECK(has(error_of([&] {
              narrow.launch(device.create_stream(), wide, std::array{Number(0.0)});
            }).message,
            "planned for narrower rows"));
}

TEST_CASE("the guards of an output notice a stray write") {
  const Device device = Device::cpu();
  const bench::GuardedOutput output(device, f32, 1, 4);
  CHECK(std::isnan(output.download()[3]));
  const Buffer zeros = HostArray(f32, 5).upload(device);
  device.create_stream().copy(output.tensor().data, zeros.data(), zeros.size());
  CHECK(has(error_of([&] { output.download(); }).message, "wrote past its output"));
}

}  // namespace
}  // namespace warpsmith::test
