// Problems with more blocks than one axis of a grid takes.
#include <algorithm>

#include "bench/method/catalog.hpp"
#include "bench/workloads/host_data.hpp"
#include "harness/harness.hpp"
#include "warpsmith/kernels/gemm.hpp"
#include "warpsmith/kernels/rms_norm.hpp"
#include "warpsmith/kernels/tiled_gemm.hpp"

namespace warpsmith::test {
namespace {

constexpr std::int64_t largest = 0x7FFFFFFF;

// A capture checks a launch, and runs nothing. The CPU device backs only pages that are touched.
class Unlaunched {
 public:
  explicit Unlaunched(const std::string& target)
      : stream_(strict_cpu({.target = target}).create_stream()) {}

  Tensor tensor(const Extents& shape) {
    std::size_t bytes = size_of(bf16);
    for (const std::int64_t size : shape) {
      bytes *= size;
    }
    return buffers_.emplace_back(stream_.device().allocate(bytes)).tensor(bf16, shape);
  }

  void check(const std::function<void(const Stream&)>& launch) const {
    CHECK_NOTHROW(stream_.capture([&] { launch(stream_); }));
  }

 private:
  Stream stream_;
  std::vector<Buffer> buffers_;
};

TEST_CASE("the AMD GEMM and tiled_gemm accept any M or N below 2^31") {
  using Sizes = std::pair<std::int64_t, std::int64_t>;
  for (const std::string target : {"gfx942", "sm_80"}) {
    for (const auto& [m, n] : {Sizes{9'000'000, 2}, {2, 9'000'000}, {largest, 1}, {1, largest}}) {
      INFO(target << " " << m << "x" << n);
      Unlaunched on(target);
      const Tensor a = on.tensor({m, 1});
      const Tensor b = on.tensor({n, 1});
      const Tensor c = on.tensor({m, n});
      on.check([&](const Stream& stream) { kernels::tiled_gemm(stream, a, b, c); });
      on.check([&](const Stream& stream) { kernels::gemm(stream, a, b, c); });
    }
  }
}

TEST_CASE("the AMD kernels accept any count of batches or rows below 2^31") {
  Unlaunched on("gfx942");
  const Tensor batches = on.tensor({largest, 1, 1});
  const Tensor products = on.tensor({largest, 1, 1});
  on.check([&](const Stream& stream) { kernels::gemm(stream, batches, batches, products); });
  const Tensor rows = on.tensor({largest, 1});
  const Tensor weight = on.tensor({1});
  on.check([&](const Stream& stream) { kernels::rms_norm(stream, rows, weight, rows); });
}

TEST_CASE("the AMD rms_norm is right on more rows than grid y takes") {
  const Stream stream = strict_cpu({.target = "gfx942"}).create_stream();
  CHECK_NOTHROW(bench::find_benchmark("rms_norm").workload(stream, {f32, {65537, 1}})->verify());
}

// A GEMM of 65,536 tiles is too slow for the CPU device, so this folds a small grid as a large one
// would be: 4 blocks wide, and with some to spare.
Program with_narrow_grid(Program program) {
  Signature& signature = program.signature;
  for (ParameterSource& source : signature.parameters) {
    auto* parameter = std::get_if<pass::Value>(&source);
    if (parameter != nullptr && to_string(parameter->value) == to_string(signature.grid[0])) {
      parameter->value = 4;
    }
  }
  signature.grid = {4, signature.grid[0] / 4 + 1, 1};
  return program;
}

void check_folded(const Device& device, const Plan& plan, const Extents& of_a, const Extents& of_b,
                  const Extents& of_c) {
  INFO(plan.variant << " on " << device.info().target);
  constexpr std::int64_t room = 80'000;
  const Buffer a = bench::HostArray::random(bf16, room, 1).upload(device);
  const Buffer b = bench::HostArray::random(bf16, room, 2).upload(device);
  const auto product = [&](const Program& program) {
    const Buffer c = bench::HostArray::random(bf16, room, 3).upload(device);
    Kernel(device, program)
        .launch(device.create_stream(),
                {a.tensor(bf16, of_a), b.tensor(bf16, of_b), c.tensor(bf16, of_c)});
    return c.download<std::uint16_t>();
  };
  const bool is_same = product(with_narrow_grid(plan.build())) == product(plan.build());
  CHECK(is_same);
}

TEST_CASE("a GEMM gives the same product on a folded grid") {
  for (const std::string target : {"gfx942", "sm_80"}) {
    const Device device = strict_cpu({.target = target});
    check_folded(device, kernels::plan_tiled_gemm(device.info(), bf16), {130, 8}, {70, 8},
                 {130, 70});
  }
  const Device amd = strict_cpu({.target = "gfx942"});
  check_folded(amd, kernels::plan_gemm(amd.info(), {.m = 130, .n = 258, .k = 8, .batches = 2}),
               {2, 130, 8}, {2, 258, 8}, {2, 130, 258});
}

}  // namespace
}  // namespace warpsmith::test
