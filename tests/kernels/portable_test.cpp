// The kernels that have one source for both vendors.
#include <bit>
#include <cmath>
#include <numeric>

#include "bench/method/catalog.hpp"
#include "kernels/inspect.hpp"
#include "tile/running.hpp"
#include "warpsmith/kernels/histogram.hpp"
#include "warpsmith/kernels/map.hpp"
#include "warpsmith/kernels/reduce.hpp"
#include "warpsmith/kernels/tiled_gemm.hpp"
#include "warpsmith/kernels/vector_add.hpp"
#include "warpsmith/runtime/bundle.hpp"

namespace warpsmith::test {
namespace {

using kernels::Reduction;

constexpr std::array<std::int64_t, 5> lengths = {0, 1, 2047, 2048, 9001};

// A tensor that may start one element past an aligned address.
struct Operand {
  Operand(const Device& device, const Array& values, int skip = 0)
      : array(padded(values, skip)),
        buffer(device.upload_as(array.dtype, array.values)),
        tensor(buffer.tensor(values.dtype, values.shape,
                             static_cast<std::size_t>(skip) * size_of(values.dtype))),
        skip(skip) {}

  static Array padded(Array values, int skip) {
    values.values.insert(values.values.begin(), skip, 0);
    return values;
  }

  std::vector<double> values() const {
    const std::vector<double> all = buffer.download_as(array.dtype);
    return {all.begin() + skip, all.end()};
  }

  Array array;
  Buffer buffer;
  Tensor tensor;
  int skip;
};

TEST_CASE("each portable kernel assembles for each target") {
  NEEDS_TOOL("ptxas");
  int count = 0;
  for (const bench::Benchmark& kernel : bench::catalog()) {
    if (kernel.summary.starts_with("portable")) {
      ++count;
      for (const std::string target : {"sm_80", "sm_90a", "gfx942"}) {
        INFO(kernel.name << " on " << target);
        const Bundle bundle(kernel.plan({.target = target}, kernel.large).build());
        for (const Bundle& module : bundle.modules()) {
          (target == "gfx942" ? check_assembles : check_assembles_cleanly)(module.text(), target);
        }
      }
    }
  }
  CHECK(count == 6);
}

std::vector<Plan> every_portable_variant(const DeviceInfo& device) {
  std::vector<Plan> plans;
  const auto for_each_alignment = [](std::initializer_list<Type> types, const auto& add) {
    for (const Type dtype : types) {
      for (int alignment = size_of(dtype); alignment <= 16; alignment *= 2) {
        add(dtype, alignment);
      }
    }
  };
  for_each_alignment({f16, bf16, f32, f64, s16, s32, s64}, [&](Type dtype, int alignment) {
    plans.push_back(kernels::plan_vector_add(device, dtype, alignment));
  });
  for_each_alignment({f32, f16, bf16, s32}, [&](Type dtype, int alignment) {
    for (const Reduction reduction : {Reduction::sum, Reduction::min, Reduction::max}) {
      plans.push_back(kernels::plan_reduce(device, reduction, dtype, alignment));
    }
  });
  for_each_alignment({f16, bf16}, [&](Type dtype, int alignment) {
    plans.push_back(kernels::plan_tiled_gemm(device, dtype, alignment));
  });
  for (const Type dtype : {u8, u16, u32, s32}) {
    for (int bins = 256; bins <= 8192; bins *= 2) {
      plans.push_back(kernels::plan_histogram(device, dtype, bins));
    }
  }
  return plans;
}

// A short run takes the kernel that needs the most registers, on one target.
TEST_CASE("every variant of a portable kernel assembles with no spill") {
  NEEDS_TOOL("ptxas");
  for (const std::string target : {"sm_80", "sm_86", "sm_89", "sm_90a", "sm_100", "sm_120"}) {
    for (const Plan& plan : every_portable_variant({.target = target})) {
      if (is_full_run() || (target == "sm_90a" && plan.variant.starts_with("tiled_gemm.bf16"))) {
        INFO(plan.variant << " on " << target);
        check_assembles_cleanly(plan.build().text, target);
      }
    }
  }
}

TEST_ON_EVERY_TARGET(adds, "vector_add serves any length and alignment and works in place") {
  const Stream stream = machine.device.create_stream();
  for (const Type dtype : {f32, bf16, s64}) {
    for (const std::int64_t n : lengths) {
      const Array x = Array::random(dtype, {n}, 1);
      Array y = Array::random(dtype, {n}, 2);
      const Operand left(machine.device, x);
      const Operand right(machine.device, y, n == 2048 ? 1 : 0);
      kernels::vector_add(stream, left.tensor, right.tensor, right.tensor);
      std::ranges::transform(x.values, y.values, y.values.begin(), std::plus());
      CHECK(right.values() == y.values);
    }
  }
}

TEST_ON_EVERY_TARGET(maps, "map applies a user's function to vectors of mixed types") {
  const auto choose = [](const std::vector<Expr>& x) {
    return cast(e4m3, select(x[0] > 0, x[1] * x[2], -1));
  };
  for (const std::int64_t n : lengths) {
    const Operand mask(machine.device, Array::random(s8, {n}, 1));
    const Operand x(machine.device, Array::random(f16, {n}, 2));
    const Operand y(machine.device, Array::random(f32, {n}, 3));
    const Operand out(machine.device, Array::filled(e4m3, {n}, 5));
    kernels::map(machine.device.create_stream(), {"choose", choose},
                 {mask.tensor, x.tensor, y.tensor}, out.tensor);
    std::vector<double> want(n);
    for (std::int64_t i = 0; i < n; ++i) {
      want[i] = mask.array.values[i] > 0 ? x.array.values[i] * y.array.values[i] : -1;
    }
    CHECK(out.values() == want);
  }
}

TEST_CASE("map knows a function by what it computes, not by its name") {
  const Device device = strict_cpu();
  const Operand x(device, Array::filled(f32, {4}, 1));
  const Operand y(device, Array::filled(f32, {4}, 0));
  double factor = 0;
  const auto scaled = [&](const std::vector<Expr>& e) {
    return e[0] * factor;
  };
  for (const double next : {2.0, 3.0, 2.0, 0.0, -0.0}) {
    factor = next;
    kernels::map(device.create_stream(), {"scale", scaled}, {x.tensor}, y.tensor);
    CHECK(y.values()[0] == factor);
    CHECK(std::signbit(y.values()[0]) == std::signbit(factor));
  }

  factor = 3;
  Plan again = kernels::plan_map(device.info(), {{f32}, f32}, {"scale", scaled});
  again.build = {};  // It would throw if it were built again.
  device.load(again).launch(device.create_stream(), {x.tensor, y.tensor});
  CHECK(y.values()[0] == 3);

  factor = 5;
  const Plan planned = kernels::plan_map(device.info(), {{f32}, f32}, {"scale", scaled});
  factor = 7;
  device.load(planned).launch(device.create_stream(), {x.tensor, y.tensor});
  CHECK(y.values()[0] == 5);
}

TEST_ON_EVERY_TARGET(reduces, "reduce gives the sum and the least and the greatest") {
  for (const Type dtype : {f32, bf16, s32}) {
    const Type wide = dtype == s32 ? s32 : f32;
    for (const std::int64_t n : {0, 1, 9001}) {
      INFO(to_string(dtype) << " " << n);
      Array x = Array::random(dtype, {n}, 4);
      std::ranges::for_each(x.values, [](double& value) { value -= 20; });
      const auto reduced = [&](Reduction reduction) {
        const Operand in(machine.device, x, dtype == bf16 ? 1 : 0);
        const Operand parts(machine.device, Array::filled(wide, {3}, 0));
        const Operand result(machine.device, Array::filled(wide, {1}, 0));
        kernels::reduce(machine.device.create_stream(), reduction, in.tensor, parts.tensor,
                        result.tensor);
        return result.values()[0];
      };
      const double most = dtype == s32 ? 0x1p31 : INFINITY;
      CHECK(reduced(Reduction::sum) == std::accumulate(x.values.begin(), x.values.end(), 0.0));
      CHECK(reduced(Reduction::min) == (n == 0 ? most - 1 : std::ranges::min(x.values)));
      CHECK(reduced(Reduction::max) == (n == 0 ? -most : std::ranges::max(x.values)));
    }
  }
}

// Each of three parts has 2,048 elements, and the first two are far outside s32.
TEST_ON_EVERY_TARGET(wide_sums, "an s32 sum is right if its total fits, and traps if not") {
  Array x = Array::filled(s32, {4097}, -0x1p31 + 1);
  std::fill_n(x.values.begin(), 2048, 0x1p31 - 1);
  const auto sum = [&](const Array& parts, int skip, Type result_type) {
    const Operand in(machine.device, x);
    const Operand scratch(machine.device, parts, skip);
    const Operand result(machine.device, Array::filled(result_type, {1}, 0));
    kernels::reduce(machine.device.create_stream(), Reduction::sum, in.tensor, scratch.tensor,
                    result.tensor);
    return result.values()[0];
  };
  for (const std::int64_t parts : {1, 2, 7}) {
    CHECK(sum(Array::filled(s32, {parts}, 0), 0, s32) == -0x1p31 + 1);
    CHECK(sum(Array::filled(s32, {parts}, 0), 1, s32) == -0x1p31 + 1);
  }
  x.values[0] -= 2;
  CHECK(sum(Array::filled(s32, {7}, 0), 0, s64) == -0x1p31 - 1);
  CHECK(sum(Array::filled(s64, {3}, 0), 0, s64) == -0x1p31 - 1);
  // A trap would end a GPU's context for the tests that follow.
  if (machine.device.info().id.kind == DeviceKind::cpu) {
    const Diagnostic error = error_of([&] { sum(Array::filled(s32, {7}, 0), 0, s32); });
    CHECK(error.kind == "trap");
  }
}

TEST_ON_EVERY_TARGET(passes_nan, "the least and the greatest pass over quiet and signaling NaN") {
  std::vector<std::uint32_t> bits(4100, 0x7F80'0001);
  bits[0] = std::bit_cast<std::uint32_t>(-2.0F);
  bits[1] = 0x7FC0'0000;
  bits[2] = std::bit_cast<std::uint32_t>(5.0F);
  const Buffer x = machine.device.upload(bits);
  const Operand parts(machine.device, Array::filled(f32, {1}, 0));
  const Operand result(machine.device, Array::filled(f32, {1}, 0));
  for (const auto& [reduction, want] : {std::pair(Reduction::min, -2), {Reduction::max, 5}}) {
    kernels::reduce(machine.device.create_stream(), reduction, x.tensor(f32, {4100}), parts.tensor,
                    result.tensor);
    CHECK(result.values()[0] == want);
  }
}

TEST_ON_EVERY_TARGET(counts, "histogram adds to its counts and passes over other values") {
  for (const auto& [dtype, bins] : std::map<Type, int>{{u8, 7}, {u16, 300}, {s32, 3}}) {
    for (const std::int64_t n : lengths) {
      const Operand values(machine.device, Array::random(dtype, {n}, 5));
      const Operand totals(machine.device, Array::filled(u32, {bins}, 10));
      kernels::histogram(machine.device.create_stream(), values.tensor, totals.tensor);
      std::vector<double> want(bins);
      for (int bin = 0; bin < bins; ++bin) {
        want[bin] = 10 + static_cast<double>(std::ranges::count(values.array.values, bin));
      }
      CHECK(totals.values() == want);
    }
  }
}

TEST_ON_EVERY_TARGET(multiplies, "tiled_gemm serves ragged sizes") {
  using Sizes = std::array<std::int64_t, 3>;
  for (const auto& [m, n, depth] : {Sizes{1, 1, 1}, {65, 70, 40}, {33, 130, 67}, {5, 6, 0}}) {
    const Type dtype = m == 33 ? bf16 : f16;
    const Operand a(machine.device, Array::random(dtype, {m, depth}, 6));
    const Operand b(machine.device, Array::random(dtype, {n, depth}, 7));
    const Operand c(machine.device, Array::filled(dtype, {m, n}, 99));
    kernels::tiled_gemm(machine.device.create_stream(), a.tensor, b.tensor, c.tensor);
    std::vector<double> want(m * n);
    for (std::int64_t i = 0; i < m * n; ++i) {
      const auto row = a.array.values.begin() + i / n * depth;
      const double sum =
          std::inner_product(row, row + depth, b.array.values.begin() + i % n * depth, 0.0);
      want[i] = decode_float(dtype, encode_float(dtype, sum));
    }
    CHECK(c.values() == want);
  }
}

TEST_CASE("a portable kernel refuses what it cannot do") {
  CHECK(has(error_of([] { kernels::plan_tiled_gemm({}, f32); }).message, "bf16 or f16"));
  CHECK(has(error_of([] { kernels::plan_histogram({}, u8, 9000); }).message, "at most 8192"));
  CHECK(has(error_of([] { kernels::plan_reduce({}, Reduction::sum, u8); }).message, "u8"));
  CHECK(has(error_of([] { kernels::plan_vector_add({.target = "sm_75"}); }).message, "sm_80"));
  const auto first = [](const std::vector<Expr>& x) {
    return x[0];
  };
  const Plan unconverted = kernels::plan_map({}, {{f32}, f16}, {"first", first});
  CHECK(has(error_of(unconverted.build).message, "cast(f16"));
}

}  // namespace
}  // namespace warpsmith::test
