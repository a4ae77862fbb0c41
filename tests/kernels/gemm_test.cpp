#include "warpsmith/kernels/gemm.hpp"

#include <cmath>

#include "bench/catalog.hpp"
#include "bench/host_data.hpp"
#include "harness/harness.hpp"

namespace warpsmith::test {
namespace {

using bench::HostArray;

// Against float64, with the output poisoned and guarded.
void check_shape(const Device& device, const bench::Shape& shape) {
  INFO(bench::to_string(shape));
  CHECK_NOTHROW(bench::gemm_entry().workload(device.create_stream(), {bf16, shape})->verify());
}

TEST_CASE("gemm matches float64 on whole and ragged tiles") {
  const Device device = Device::cpu();
  for (const bench::Shape& shape : std::vector<bench::Shape>{{1, 8, 8},
                                                             {256, 256, 64},
                                                             {129, 264, 72},
                                                             {17, 56, 1096},
                                                             {257, 8, 200},
                                                             {127, 776, 8}}) {
    check_shape(device, shape);
  }
}

// With 1 to 9 slices of K, the previous tile is stored in the main loop, after it, or both.
TEST_CASE("gemm stores each tile while it computes the next") {
  const Device one_cluster = Device::cpu({.multiprocessors = 2});
  for (const std::int64_t k : {64, 128, 264, 448, 576}) {
    check_shape(one_cluster, {140, 520, k});
  }
}

TEST_CASE("gemm covers every tile of several bands") {
  check_shape(Device::cpu({.multiprocessors = 6}), {4400, 264, 8});
}

TEST_CASE("gemm matches float64 and cuBLAS on a GPU", "[gpu][hardware]") {
  NEEDS_HOPPER();
  for (const bench::Shape& shape : std::vector<bench::Shape>{
           {1, 8, 8}, {129, 264, 72}, {3000, 5000, 2000}, {4400, 4104, 200}, {4096, 4096, 4096}}) {
    check_shape(Device::cuda(), shape);
  }
}

TEST_ON_EVERY_DEVICE(strided, "gemm reads and writes strided rows and nothing between them") {
  constexpr std::int64_t m = 5;
  constexpr std::int64_t n = 16;
  constexpr std::int64_t k = 24;
  constexpr std::int64_t stride = 40;
  HostArray values(bf16, n * stride);
  for (std::int64_t i = 0; i < values.size(); ++i) {
    values.set(i, static_cast<double>(i % 7 - 3));
  }
  const Buffer input = values.upload(device);
  const bench::GuardedOutput output(device, bf16, m, stride);
  const DeviceId id = device.info().id;
  kernels::gemm(device.create_stream(), {input.data(), id, bf16, {m, k}, {stride, 1}},
                {input.data(), id, bf16, {n, k}, {stride, 1}},
                {output.tensor().data, id, bf16, {m, n}, {stride, 1}});

  const HostArray c = output.download();
  for (std::int64_t i = 0; i < c.size(); ++i) {
    const std::int64_t column = i % stride;
    double sum = 0;
    for (std::int64_t depth = 0; depth < k && column < n; ++depth) {
      sum += values[i - column + depth] * values[column * stride + depth];
    }
    CHECK((column < n ? c[i] == sum : std::isnan(c[i])));
  }
}

TEST_CASE("gemm refuses what it cannot serve and gives the reason") {
  const auto refusal = [](const kernels::GemmProblem& problem, const char* target = "sm_90a") {
    return error_of([&] { kernels::plan_gemm({.target = target}, problem); }).message;
  };
  CHECK(refusal({8, 8, 12}) ==
        "gemm: K must be a multiple of 8, but is 12: TMA moves rows in units of 16 bytes");
  CHECK(has(refusal({8, 9, 8}), "N must be a multiple of 8"));
  CHECK(has(refusal({8, 8, 0}), "K must not be 0"));
  CHECK(has(refusal({-1, 8, 8}), "M must be 0 to"));
  CHECK(has(refusal({8, 8, 8, f16}), "must be bf16"));
  CHECK(has(refusal({8, 8, 8}, "sm_80"), "needs sm_90a"));
}

TEST_CASE("one gemm module serves every shape and checks each launch") {
  const Device device = Device::cpu();
  const Plan plan = kernels::plan_gemm(device.info(), {4096, 4096, 4096});
  CHECK(plan.variant == kernels::plan_gemm(device.info(), {1, 8, 8}).variant);

  const Kernel gemm = device.load(plan);
  const Stream stream = device.create_stream();
  const Buffer memory = device.allocate(4096);
  const auto refusal = [&](Extents a, Extents b, Extents c, std::size_t offset = 0) {
    const std::array tensors = {memory.tensor(bf16, a, offset), memory.tensor(bf16, b),
                                memory.tensor(bf16, c)};
    return error_of([&] { gemm.launch(stream, tensors); }).message;
  };
  CHECK(has(refusal({8, 8}, {8, 16}, {8, 8}), "dimension 1 of 'b' must be K (K = 8), but is 16"));
  CHECK(has(refusal({8, 12}, {8, 12}, {8, 8}), "(K = 12): TMA moves rows in units of 16 bytes"));
  CHECK(has(refusal({8, 8}, {8, 8}, {8, 8}, 2), "the address of 'a' must be a multiple of 16"));
  CHECK_NOTHROW(gemm.launch(stream, {memory.tensor(bf16, {0, 8}), memory.tensor(bf16, {8, 8}),
                                     memory.tensor(bf16, {0, 8})}));
}

}  // namespace
}  // namespace warpsmith::test
