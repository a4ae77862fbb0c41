// What only rms_norm has. rows_test.cpp has what holds for all the row kernels.
#include "warpsmith/kernels/rms_norm.hpp"

#include <cmath>

#include "harness/harness.hpp"
#include "kernels/row_kernels.hpp"

namespace warpsmith::test {
namespace {

using bench::HostArray;

TEST_ON_EVERY_DEVICE(in_place, "rms_norm works in place on strided and misaligned rows") {
  // After one element of padding: two rows of four, five apart.
  const Buffer data = device.upload(std::vector<float>{9, 2, -2, 2, -2, 9, 0, 0, 0, 0, 9});
  const Buffer weight = device.upload(std::vector<float>{1, 2, 3, 4});
  Tensor x = data.tensor(f32, {2, 4}, sizeof(float));
  x.strides = {5, 1};
  kernels::rms_norm(device.create_stream(), x, weight.tensor(f32, {4}), x, 12);

  const std::vector<float> expected = {9, 0.5, -1, 1.5, -2, 9, 0, 0, 0, 0, 9};
  const std::vector<float> got = data.download<float>();
  for (std::size_t i = 0; i < expected.size(); ++i) {
    CHECK(std::abs(got[i] - expected[i]) < 1e-5);
  }
}

TEST_CASE("rms_norm of nothing does nothing") {
  const Device device = strict_cpu();
  const Buffer data = device.upload(std::vector<float>{1, 2, 3, 4});
  for (const Extents& shape : {Extents{0, 4}, Extents{4, 0}}) {
    kernels::rms_norm(device.create_stream(), data.tensor(f32, shape), data.tensor(f32, {shape[1]}),
                      data.tensor(f32, shape));
  }
  CHECK(data.download<float>() == std::vector<float>{1, 2, 3, 4});
}

TEST_CASE("rms_norm refuses what it cannot serve and gives the reason") {
  CHECK(has(error_of([] { kernels::plan_rms_norm({}, {1, 8, f64}); }).message, "f32, f16 or bf16"));
  CHECK(has(error_of([] { kernels::plan_rms_norm({}, {1, 8, f32, 2}); }).message, "at least 4"));
  CHECK(
      has(error_of([] { kernels::plan_rms_norm({.target = "sm_75"}, {1, 8}); }).message, "sm_80"));

  const Device device = strict_cpu();
  const Kernel narrow = device.load(kernels::plan_rms_norm(device.info(), {1, 8, f32}));
  const Buffer data = device.allocate(4096);
  const std::array wide = {data.tensor(f32, {1, 1024}), data.tensor(f32, {1024}),
                           data.tensor(f32, {1, 1024})};
  CHECK(has(error_of([&] {
              narrow.launch(device.create_stream(), wide, std::array{Number(0.0)});
            }).message,
            "planned for narrower rows"));
}

// One problem in f32, for the backward pass.
class Gradients {
 public:
  Gradients(const Device& device, std::int64_t rows, std::int64_t width)
      : problem_{rows, width, f32},
        stream_(device.create_stream()),
        x_(HostArray::random(f32, rows * width, 1).upload(device)),
        weight_(HostArray::random(f32, width, 2).upload(device)),
        dy_(HostArray::random(f32, rows * width, 3).upload(device)),
        dx_(device.allocate(x_.size())),
        dweight_(device.allocate(weight_.size())) {}

  std::size_t workspace_bytes() const {
    return kernels::plan_rms_norm_backward(stream_.device().info(), problem_).workspace_bytes;
  }

  // Each gives dweight.
  std::vector<float> in_one_call(const Buffer& workspace, float epsilon = 1e-6F) const {
    kernels::rms_norm_backward(stream_, matrix(x_), vector(weight_), matrix(dy_), matrix(dx_),
                               vector(dweight_), bytes_of(workspace), epsilon);
    return dweight_.download<float>();
  }

  std::vector<float> by_plans(const Buffer& workspace) const {
    const Device& device = stream_.device();
    device.load(kernels::plan_rms_norm_backward(device.info(), problem_))
        .launch(stream_,
                {matrix(x_), vector(weight_), matrix(dy_), matrix(dx_), bytes_of(workspace)},
                {1e-6F});
    device.load(kernels::plan_rms_norm_dweight(device.info(), problem_))
        .launch(stream_, {vector(dweight_), bytes_of(workspace)});
    return dweight_.download<float>();
  }

 private:
  Tensor matrix(const Buffer& buffer) const {
    return buffer.tensor(f32, {problem_.rows, problem_.width});
  }
  Tensor vector(const Buffer& buffer) const { return buffer.tensor(f32, {problem_.width}); }
  static Tensor bytes_of(const Buffer& buffer) {
    return buffer.tensor(u8, {static_cast<std::int64_t>(buffer.size())});
  }

  kernels::RowProblem problem_;
  Stream stream_;
  Buffer x_;
  Buffer weight_;
  Buffer dy_;
  Buffer dx_;
  Buffer dweight_;
};

TEST_ON_EVERY_DEVICE(many_turns, "rms_norm_backward sums dweight over each team's many rows") {
  const Stream stream = device.create_stream();
  for (const kernels::RowProblem& problem :
       {kernels::RowProblem{1500, 40, bf16}, {110, 600, f32}, {19, 5000, f16}, {3, 66000, f32}}) {
    INFO(problem.width);
    bench::RowWorkload workload(stream, row_operation("rms_norm_backward"), problem);
    CHECK_NOTHROW(workload.verify());
  }
}

TEST_ON_EVERY_DEVICE(same_bits, "rms_norm_backward gives the same bits from any workspace") {
  const Gradients gradients(device, 50, 520);
  const Buffer exact = device.allocate(gradients.workspace_bytes());
  const Buffer larger = device.allocate(3 * gradients.workspace_bytes());
  larger.fill(std::byte{0xFF});
  const std::vector<float> first = gradients.in_one_call(exact);
  CHECK(gradients.in_one_call(larger) == first);
  CHECK(gradients.by_plans(exact) == first);
}

TEST_CASE("rms_norm_backward gives the same bits in any order of warps and blocks") {
  const auto dweight = [](std::uint64_t seed) {
    const Device device = strict_cpu({.seed = seed});
    const Gradients gradients(device, 50, 520);
    return gradients.in_one_call(device.allocate(gradients.workspace_bytes()));
  };
  CHECK(dweight(1) == dweight(2));
}

TEST_ON_EVERY_DEVICE(no_epsilon,
                     "with no epsilon, teams past the last row add nothing to dweight") {
  const Gradients gradients(device, 3, 16);
  for (const float value : gradients.in_one_call(device.allocate(gradients.workspace_bytes()), 0)) {
    CHECK(std::isfinite(value));
  }
}

TEST_CASE("the backward pass's workspace does not depend on the alignment") {
  for (std::int64_t width = 8; width <= 524288; width *= 2) {
    const std::size_t bytes = kernels::plan_rms_norm_backward({}, {1000, width}).workspace_bytes;
    CHECK(kernels::plan_rms_norm_backward({}, {1000, width, bf16, 2}).workspace_bytes == bytes);
    CHECK(kernels::plan_rms_norm_dweight({}, {1000, width}).workspace_bytes == bytes);
  }
}

TEST_CASE("rms_norm_backward refuses a small workspace and a wrong dweight") {
  const Device device = strict_cpu();
  const Gradients gradients(device, 3, 16);
  const Buffer data = device.allocate(gradients.workspace_bytes() - 1);
  CHECK(has(error_of([&] { gradients.in_one_call(data); }).message, "at least 256 bytes"));
  CHECK(has(error_of([&] { gradients.by_plans(data); }).message, "workspace is smaller"));
  const Tensor x = data.tensor(f32, {1, 4});
  CHECK(has(error_of([&] {
              kernels::rms_norm_backward(device.create_stream(), x, data.tensor(f32, {4}), x, x,
                                         data.tensor(f32, {3}), data.tensor(u8, {128}));
            }).message,
            "dimension 0 of 'dweight' must be width (width = 4), but is 3"));
}

TEST_CASE("the guards of an output notice a stray write") {
  const Device device = strict_cpu();
  const bench::GuardedOutput output(device, f32, 1, 4);
  CHECK(std::isnan(output.download()[3]));
  const Buffer zeros = HostArray(f32, 5).upload(device);
  device.create_stream().copy(output.tensor().data, zeros.data(), zeros.size());
  CHECK(has(error_of([&] { output.download(); }).message, "wrote past its output"));
}

}  // namespace
}  // namespace warpsmith::test
