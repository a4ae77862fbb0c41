#include "warpsmith/kernels/gemm.hpp"

#include <set>

#include "bench/method/catalog.hpp"
#include "harness/blackwell.hpp"
#include "kernels/gemm_case.hpp"

namespace warpsmith::test {
namespace {

using kernels::GemmConfig;
using kernels::GemmProblem;
using kernels::Major;

constexpr std::array majors = {Major::k, Major::mn};

// Random normal inputs, with the output poisoned and guarded.
void check_shape(const Device& device, const bench::Shape& shape,
                 std::optional<GemmConfig> config = {}) {
  INFO(bench::to_string(shape));
  const auto workload =
      bench::find_benchmark("gemm").workload(device.create_stream(), {bf16, shape});
  if (config) {
    workload->use(
        {device, kernels::plan_gemm(device.info(), {shape[0], shape[1], shape[2]}, {}, config)});
  }
  CHECK_NOTHROW(workload->verify());
}

TEST_CASE("gemm matches float64 on whole and ragged tiles") {
  const Device device = strict_cpu();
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
  const Device one_cluster = strict_cpu({.multiprocessors = 2});
  for (const std::int64_t k : {64, 128, 264, 448, 576}) {
    check_shape(one_cluster, {140, 520, k}, GemmConfig{128, 256, 2});
  }
  for (const int tile_n : {192, 128, 64}) {
    check_shape(one_cluster, {140, 520, 136}, GemmConfig{128, tile_n, 2});
  }
}

TEST_CASE("gemm covers every tile of several bands") {
  check_shape(strict_cpu({.multiprocessors = 6}), {4400, 264, 8}, GemmConfig{128, 256, 2});
}

TEST_CASE("gemm matches float64 and cuBLAS on a GPU", "[gpu][hardware]") {
  NEEDS_GPU();
  for (const bench::Shape& shape : std::vector<bench::Shape>{{1, 8, 8},
                                                             {129, 264, 72},
                                                             {3000, 5000, 2000},
                                                             {4400, 4104, 200},
                                                             {4096, 4096, 4096},
                                                             {16, 1024, 8192},
                                                             {1001, 999, 777}}) {
    check_shape(Device::cuda(), shape);
  }
}

TEST_ON_EVERY_DEVICE(candidates, "every gemm configuration serves every layout") {
  std::size_t step = 7;
  for (const Major a : majors) {
    for (const Major b : majors) {
      GemmCase{{70, 200, 500, a == b ? bf16 : f16, {}, a, b}}.check_candidates(
          device, std::exchange(step, 17));
    }
  }
}

TEST_ON_HOPPER_AND_BLACKWELL(outputs, "gemm writes any type and layout of C and nothing between") {
  for (const Type out : {bf16, f16, f32}) {
    for (const std::int64_t n : {72, 70, 69}) {
      CHECK(GemmCase{{133, n, 77, bf16, out}}.check(device).note.empty());
    }
    CHECK(GemmCase{.problem = {40, 72, 64, f16, out}, .c_major = Major::mn}
              .check(device)
              .note.empty());
  }
}

TEST_ON_EVERY_DEVICE(batches, "gemm takes batches") {
  GemmCase{{.m = 70, .n = 72, .k = 130, .b_major = Major::mn, .batches = 3}}.check_candidates(
      device, 13);
  GemmCase{.problem = {.m = 130, .n = 9, .k = 70, .batches = 2}, .multiple = 1}.check(device);
  GemmCase{{.m = 8, .n = 8, .k = 8, .batches = 0}}.check(device);
}

TEST_ON_HOPPER_AND_BLACKWELL(odd, "gemm serves what TMA cannot address and says so") {
  for (const Major a : majors) {
    for (const Major b : majors) {
      const Plan plan =
          GemmCase{.problem = {131, 133, 201, a == b ? bf16 : f16, {}, a, b}, .multiple = 1}.check(
              device);
      CHECK(has(plan.note,
                "TMA needs each row of a and b to be contiguous, and aligned to 16 bytes"));
    }
  }
  CHECK(!GemmCase{.problem = {16, 16, 16, bf16, f32}, .offset = 1}.check(device).note.empty());
}

TEST_ON_EVERY_DEVICE(tiny, "gemm takes sizes of 0 and 1") {
  for (int sizes = 0; sizes < 27; ++sizes) {
    constexpr std::array<std::int64_t, 3> choices = {0, 1, 24};
    const GemmProblem problem = {choices.at(sizes % 3), choices.at(sizes / 3 % 3),
                                 choices.at(sizes / 9)};
    GemmCase{problem}.check(device);
    GemmCase{.problem = problem, .multiple = 1}.check(device);
  }
}

TEST_CASE("the sm_80 gemm copies aligned rows with cp.async") {
  const Device device = strict_cpu({.seed = 3});
  for (const Major a : majors) {
    for (const Major b : majors) {
      const Plan plan =
          GemmCase{.problem = {131, 134, 269, bf16, {}, a, b}, .target = "sm_80"}.check(device);
      CHECK(has(plan.variant, "units_pairs"));
      CHECK(has(plan.note, "wgmma needs sm_90a"));
    }
  }
}

TEST_ON_EVERY_DEVICE(views, "gemm takes a broadcast batch and strides in both dimensions") {
  const Strided a(device, bf16, {2, 5, 9}, {200, 31, 3}, 1);
  const Strided b(device, bf16, {2, 7, 9}, {0, 2, 20}, 2);
  const Strided c(device, f32, {2, 5, 7}, {1, 15, 2}, std::nullopt);
  kernels::gemm(device.create_stream(), a.tensor(), b.tensor(), c.tensor());
  c.check([&](std::int64_t batch, std::int64_t row, std::int64_t column) {
    double sum = 0;
    for (int depth = 0; depth < 9; ++depth) {
      sum += a.at(batch, row, depth) * b.at(batch, column, depth);
    }
    return sum;
  });
}

// Only the pages that it touches are ever backed.
TEST_ON_EVERY_DEVICE(far, "gemm reaches past 2^31 elements") {
  constexpr std::int64_t stride = (std::int64_t{1} << 30) + 64;
  const Buffer memory = device.allocate((2 * stride + 64) * 2);
  for (const int shift : {0, 1}) {
    const auto view = [&](int first, std::int64_t columns) {
      Tensor tensor = memory.tensor(bf16, {3, columns}, 2 * (first + shift));
      tensor.strides = {stride, 1};
      return tensor;
    };
    for (std::int64_t row = 0; row < 3; ++row) {
      const std::vector<std::uint16_t> values(16, encode_float(bf16, static_cast<double>(row + 1)));
      memory.write(std::as_bytes(std::span(values)), 2 * row * stride);
    }
    kernels::gemm(device.create_stream(), view(0, 8), view(0, 8), view(32, 3));
    std::array<std::uint16_t, 3> last_row = {};
    memory.read(std::as_writable_bytes(std::span(last_row)), 2 * (2 * stride + 32 + shift));
    CHECK(decode_float(bf16, last_row[0]) == 24);
    CHECK(decode_float(bf16, last_row[2]) == 72);
  }
}

TEST_CASE("gemm refuses what it cannot serve and gives the reason") {
  const auto refusal = [](const GemmProblem& problem, const char* target = "sm_90a") {
    return error_of([&] { kernels::plan_gemm({.target = target}, problem); }).message;
  };
  CHECK(has(refusal({-1, 8, 8}), "M must be 0 to"));
  CHECK(has(refusal({8, 8, 8, f32}), "must be bf16, f16, e4m3 or e5m2"));
  CHECK(has(refusal({8, 8, 8, bf16, s32}), "the output must be"));
  CHECK(has(refusal({.m = 8, .n = 8, .k = 8, .alignment = 3}), "a power of two"));
  CHECK(has(refusal({8, 8, 8}, "sm_75"), "needs sm_80"));
  CHECK(has(refusal({8, 8, 16, e4m3}, "sm_89"), "8-bit floats have only the wgmma kernel"));
  CHECK(has(refusal({16, 16, 16, e4m3, bf16, Major::mn}), "only K-major"));
  CHECK(has(error_of([] { kernels::plan_gemm({}, {8, 8, 8}, {}, GemmConfig{128, 100}); }).message,
            "the configuration 128x100 does not serve"));
}

TEST_CASE("one gemm module serves every shape and checks each launch") {
  const Device device = strict_cpu();
  const Plan plan = kernels::plan_gemm(device.info(), {4096, 4096, 4096});
  const Kernel gemm = device.load(plan);
  const Stream stream = device.create_stream();
  const Buffer memory = device.allocate(4096);
  const auto refusal = [&](Extents a, Extents b, Extents c, std::size_t offset = 0,
                           Extents c_strides = {}) {
    std::array tensors = {memory.tensor(bf16, a, offset), memory.tensor(bf16, b),
                          memory.tensor(bf16, c)};
    tensors[2].strides = c_strides;
    return error_of([&] { gemm.launch(stream, tensors); }).message;
  };
  CHECK(has(refusal({8, 8}, {8, 16}, {8, 8}), "dimension 1 of 'b' must be K (K = 8), but is 16"));
  CHECK(has(refusal({8, 12}, {8, 12}, {8, 8}), "a_stride_M = 12): this variant moves 16 bytes"));
  CHECK(has(refusal({8, 8}, {8, 8}, {8, 8}, 2), "the address of 'a' must be a multiple of 16"));
  CHECK(has(refusal({8, 8}, {16, 8}, {8, 16}, 0, {8, 1}), "must not overlap"));
  CHECK(has(refusal({8, 0}, {8, 0}, {8, 8}), "planned for a greater K"));
  CHECK_NOTHROW(gemm.launch(stream, {memory.tensor(bf16, {0, 8}), memory.tensor(bf16, {8, 8}),
                                     memory.tensor(bf16, {0, 8})}));
}

TEST_ON_HOPPER_AND_BLACKWELL(fp8, "8-bit gemm applies its scales") {
  for (const bool is_fast : {true, false}) {
    const GemmCase test = {
        .problem = {.m = 70,
                    .n = 200,
                    .k = 600,
                    .dtype = is_fast ? e4m3 : e5m2,
                    .out_dtype = bf16,
                    .fast_accumulation = is_fast},
        .epilogue = {is_fast ? kernels::epilogues::tensor_scales()
                             : kernels::epilogues::row_scales()},
        .reference = [](const auto& sum, const auto& input, std::int64_t column) {
          return sum(column) * input(0, column) * input(1, column);
        }};
    test.check_candidates(device, 11);
  }
}

// After 256 * 256, the tensor core's 14 bits have no place for a product of 1.
TEST_CASE("promoted accumulation keeps what fast accumulation drops") {
  const Device device = strict_cpu({.tensor_core_rounding = true});
  std::vector<std::uint8_t> row(1024, encode_float(e4m3, 1));
  row[0] = encode_float(e4m3, 256);
  const Buffer operand = device.upload(row);
  const Buffer c = device.allocate(4);
  const auto product = [&](bool is_fast) {
    const Tensor a = operand.tensor(e4m3, {1, 1024});
    kernels::GemmProblem problem = kernels::gemm_problem(a, a, c.tensor(f32, {1, 1}));
    problem.fast_accumulation = is_fast;
    // Splitting K would also add partial sums in f32.
    const Plan unsplit = kernels::plan_gemm(device.info(), problem, {}, {{64, 64}});
    device.load(unsplit).launch(device.create_stream(), {a, a, c.tensor(f32, {1, 1})});
    return c.download<float>().at(0);
  };
  CHECK(product(false) == 65536 + 1024 - 128);
  CHECK(product(true) < product(false));
}

}  // namespace
}  // namespace warpsmith::test
